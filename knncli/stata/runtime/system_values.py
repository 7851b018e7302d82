"""The parts of c() that do not depend on the run, and the names of Stata's other parts."""

import math
import string
import sys
import time
from typing import Any

from knncli.version import __version__

STATA_VERSION = 18
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday"
_SYSTEMS = {"win32": "Windows", "darwin": "MacOSX"}

# A value that knncli does have is found first, so its name may stay here.
STATA_NAMES = """
    rmsg_time stata_version userversion dyndoc_version born_date edition edition_real flavor bit SE
    MP processors processors_lic processors_mach processors_max mode console osdtl hostname
    machine_type byteorder username sysdir_stata sysdir_base sysdir_site sysdir_plus sysdir_personal
    sysdir_oldplace tmpdir adopath max_N_theory max_k_theory max_width_theory max_matdim max_matsize
    max_macrolen macrolen charlen max_cmdlen cmdlen namelenbyte namelenchar eqlen mindouble
    epsdouble smallestdouble minfloat maxfloat epsfloat minlong maxlong minint maxint minbyte
    maxbyte maxstrvarlen maxstrlvarlen maxvlabellen frame width filename filedate memory maxvar
    matsize niceness min_memory max_memory segmentsize adosize more rmsg dp linesize pagesize
    logtype logmsg noisily iterlog clevel showbaselevels showemptycells showomitted fvlabel fvwrap
    lstretch cformat pformat sformat graphics scheme printcolor trace tracedepth maxiter varabbrev
    emptycells fvtrack fvbase rng rng_current rngstate rngseed_mt64s rngstream seed sortmethod
    sortrngstate locale_functions locale_ui obs_t
"""
# Stata's older global macros, each of which stands for a part of c().
SYSTEM_GLOBALS = {
    "S_DATE": "current_date",
    "S_TIME": "current_time",
    "S_OS": "os",
    "S_FN": "filename",
}


def _shortened(names: str) -> str:
    return " ".join(name[:3] for name in names.split())


def system_values() -> dict[str, Any]:
    now = time.localtime()
    month = _shortened(_MONTHS).split()[now.tm_mon - 1]
    return {
        "current_date": f"{now.tm_mday:>2} {month} {now.tm_year}",
        "current_time": time.strftime("%H:%M:%S", now),
        "os": _SYSTEMS.get(sys.platform, "Unix"),
        "dirsep": "/",
        "level": 95,
        "pi": math.pi,
        "maxdouble": sys.float_info.max / 2,
        "alpha": " ".join(string.ascii_lowercase),
        "ALPHA": " ".join(string.ascii_uppercase),
        "Mons": _shortened(_MONTHS),
        "Months": _MONTHS,
        "Wdays": _shortened(_WEEKDAYS),
        "Weekdays": _WEEKDAYS,
        "knncli": __version__,
    }
