"""Names that Stata accepts inside a command.

These lists are read only after knncli has failed to find a name among its own, to tell a gap in
knncli from a mistake in the script. So a name may stay here when knncli gains it. Capitals mark the
shortest abbreviation, except in the names of functions, which cannot be abbreviated.
"""

import re

from knncli.errors import ReturnCode, Span, Unsupported

FUNCTIONS = """
    acosh atanh cloglog comb cosh digamma expm1 invcloglog ln1m ln1p log1m log1p lnfactorial lngamma
    reldif sinh trigamma autocode byteorder chop clip epsdouble epsfloat fileexists fileread
    filereaderror filewrite fmtwidth frval _frval has_eprop irecode matrix maxbyte maxdouble
    maxfloat maxint maxlong minbyte mindouble minfloat minint minlong recode replay return s
    smallestdouble _caller

    abbrev collatorlocale collatorversion indexnot plural regexmatch regexcapture
    regexcapturenamed regexreplace regexreplaceall soundex soundex_nara strcat strdup strtoname
    subinword tobytes udstrlen udsubstr uisdigit uisletter ustrcompare ustrcompareex ustrfix
    ustrfrom ustrinvalidcnt ustrleft ustrltrim ustrnormalize ustrregexra ustrregexrf
    ustrreverse ustrright ustrrtrim ustrsortkey ustrsortkeyex ustrtitle ustrto ustrtohex ustrtoname
    ustrunescape ustrword ustrwordcount wordbreaklocale index match

    age age_frac birthday bofd Cdhms Chms Clock Clockdiff clockdiff Clockdiff_frac
    clockdiff_frac Clockpart clockpart Cmdyhms Cofc cofC Cofd datediff datediff_frac
    datepart daysinmonth dayssincedow daysuntildow dofb dofC
    firstdayofmonth firstdowofmonth hhC
    isleapsecond isleapyear lastdayofmonth lastdowofmonth mmC
    nextbirthday nextdow nextleapyear now previousbirthday
    previousdow previousleapyear ssC tC today
    tin twithin d h m q w y

    betaden ibeta ibetatail invibeta invibetatail nbetaden nibeta invnibeta binomial binomialp
    binomialtail invbinomial invbinomialtail binormal cauchy cauchyden cauchytail invcauchy
    invcauchytail lncauchyden chi2 chi2den chi2tail invchi2 invchi2tail nchi2 nchi2den nchi2tail
    invnchi2 invnchi2tail npnchi2 dunnettprob invdunnettprob exponential exponentialden
    exponentialtail invexponential invexponentialtail F Fden Ftail invF invFtail nF nFden nFtail
    invnF invnFtail npnF gammaden gammap gammaptail invgammap invgammaptail dgammapda dgammapdada
    dgammapdadx dgammapdx dgammapdxdx lnigammaden hypergeometric hypergeometricp igaussian
    igaussianden igaussiantail invigaussian invigaussiantail lnigaussianden laplace laplaceden
    laplacetail invlaplace invlaplacetail lnlaplaceden logistic logisticden logistictail invlogistic
    invlogistictail nbinomial nbinomialp nbinomialtail invnbinomial invnbinomialtail lnnormal
    lnnormalden lnmvnormalden lnwishartden lniwishartden poisson poissonp poissontail invpoisson
    invpoissontail t tden ttail invt invttail nt ntden nttail invnt invnttail npnt tukeyprob
    invtukeyprob weibull weibullden weibulltail invweibull invweibulltail weibullph weibullphden
    weibullphtail invweibullph invweibullphtail norm normd normden normprob invnorm chiprob fprob
    tprob

    rbeta rbinomial rcauchy rchi2 rexponential rgamma rhypergeometric rigaussian rlaplace rlogistic
    rnbinomial rpoisson rt rweibull rweibullph uniform

    coleqnumb colnfreeparms diag0cnt I issymmetric J matmissing mreldif nullmat
    roweqnumb rownfreeparms
"""
# These give a matrix.
MATRIX_FUNCTIONS = """
    cholesky corr diag get hadamard invvech invvecp matuniform sweep vec vecdiag
    vech vecp
"""

EGEN_FUNCTIONS = """
    anycount anymatch anyvalue concat diff ends fill iqr kurt mad mdev mode mtr pc
    rowfirst rowlast rowmedian rowpctile rowsd seq skew ma
    any eqany neqany rfirst rlast rmax rmean rmin rmiss robs rsd rsum
"""

# By what `words.keyword` is told that the word is.
KEYWORDS = {
    "macro function": """
        adosubdir all char COLEq coleqnumb COLFullnames collfnames colnfreeparms colnlfs colnumb
        colsof colvarlist constraint copy data e ENVironment length permname piece properties r
        results ROWEq roweqnumb ROWFullnames rowlfnames rownfreeparms rownlfs rownumb rowsof
        rowvarlist s SORTedby strlen sysdir tempfile tempvar tsnorm udstrlen ustrlen isalias
    """,
    "statistic": """
        MEan COunt n SUm MAx MIn Range sd Variance cv SEMean SKewness Kurtosis MEDian iqr q
        p1 p5 p10 p25 p50 p75 p90 p95 p99
    """,
    "statistic of collapse": "SEBinomial SEPoisson",
    "property": "Char",
    "thing to confirm": """
        Existence FORmat Names Number INTEGER MATrix SCAlar frame alias date ts
        byte int long float double str strl
    """,
    "thing to clear": "ado frames collect rngstream python",
}

_PROGRAMS = "Eclass Sclass Nclass BYable SORTpreserve PROPerties plugin"
_TEXT_FILES = """
    DELIMiters VARNames case asdouble asfloat ENCoding BINDQuotes MAXQUOTEDrows STRIPQuotes
    COLRange ROWRange NUMERICCols STRINGCols PARSELocale DECIMALSEParator GROUPSEParator
    EMPTYLines FAVORSTRFixed
"""

_ESTIMATION = """
    vsquish NOOMITted NOEMPTYcells BASElevels ALLBASElevels NOFVLABel fvwrap fvwrapon cformat
    pformat sformat nolstretch COEFLegend noci NOPValues NOBASElevels
"""
_LIKELIHOOD = f"""
    {_ESTIMATION} OFFset CONSTraints COLlinear NOCNSReport NOCOEF DIFficult TECHnique ITERate LOg
    TRace GRADient showstep HESSian TOLerance LTOLerance NRTOLerance NONRTOLerance from
"""
_GRAPH = "TItle SUBtitle name saving scheme note legend XTItle YTItle XLABel YLABel Msymbol RLOPts"

# By the command's full name.
OPTIONS = {
    "regress": f"{_ESTIMATION} Hascons tsscons EForm DEPname mse1 plus",
    "logit": _LIKELIHOOD,
    "logistic": _LIKELIHOOD,
    "mlogit": _LIKELIHOOD,
    "predict after regress": "Pr E YStar DFBeta DFIts COVratio Welsch",
    "predict after logit": "DBeta DEviance DX2 DDeviance Hat Number Residuals RStandard NOOFFset",
    "predict after mlogit": "STDDP SCores",
    "lroc": f"{_GRAPH} beta",
    "_rmcoll": "EXPand COLLinear",
    "lsens": f"{_GRAPH} beta",
    "roccomp": f"{_GRAPH} BINormal SEParate NOREFline PLOT1opts PLOT2opts PLOT3opts",
    "codebook": "All Header Notes Mv Problems Detail DOTS LANGuages",
    "duplicates list": "Compress ABbreviate STRing NOObs Table Display CLEAN DIVider NOHeader",
    "matlist": """
        TINDent RIGHTindent NODOTZ UNDERscore linesize SHOWCOLeq COLORCOLeq ALIGNCOLnames KEEPCOLeq
        CSPec RSPec
    """,
    "matrix dissimilarity": "ALLBinary PROPortions",
    "estat ic": "df AICConsistent AICCorrected all",
    "estimates table": f"{_ESTIMATION} STYle CODED VARLabel",
    "roctab": f"{_GRAPH} BAMber BINOmial LORenz NOLABel SPECificity PLOTOPts",
    "append": "NOLabel NONOTEs",
    "assert": "Rc0 Null",
    "compress": "NOCOALesce",
    "correlate": "Means NOFormat Wrap",
    "decode": "MAXLength",
    "describe": "Numbers replace clear Detail",
    "discrim logistic": "LOg",
    "egen": "AUTOtype Head Last LName NOMiss PROP Strok Tail TRim Truncate",
    "estat loadings after pca": "RNorm",
    "estat summarize": "EQuation NOOMITted vsquish NOEMPTYcells BASElevels ALLBASElevels NOFVLABel",
    "estimates dir": "width",
    "estimates save": "append",
    "estimates store": "nocopy",
    "estimates use": "number",
    "export delimited": "DATAFmt",
    "export excel": "cell SHEETMODify SHEETREPlace KEEPCELLFmt DATEstring MISSing locale",
    "gsort": "Generate Mfirst",
    "import delimited": _TEXT_FILES,
    "import excel": "DESCribe locale detail",
    "input": "Automatic Label",
    "include": "adopath",
    "insheet": "NODOUBle",
    "label define": "nofix",
    "label values": "nofix",
    "levelsof": "matcell matrow HEXadecimal",
    "list": """
        NOCompress fast STRing Display Header DIVider SEPBYExp ds mean sum N LABVar CONStant NOTRim
        ABSolute RELative NODOTZ SUBVARname LINEsize FVALl NOOMITted vsquish BASElevels
    """,
    "log using": "nomsg",
    "matrix list": "NOBlank NONames nodotz",
    "mkmat": "NCHar ROWEq ROWPREfix obs",
    "order": "SEQuential",
    "outsheet": "Wide",
    "pca": "VCE Level NOVCE TOL IGNORE NOROTated",
    "predict after pca": "Fit RESidual q NOROTated",
    "preserve": "changed",
    "program": _PROGRAMS,
    "program define": _PROGRAMS,
    "pwcorr": "Print Bonferroni SIDak CASEwise",
    "recode": "Test",
    "rename": "ADDNUMber RENUMber sort Proper Dryrun r",
    "replace": "NOPromote",
    "save": "NOLabel all Orphans emptyok",
    "splitsample": "replace RROUND STROK PERCENT",
    "summarize": "Format vsquish NOEMPTYcells BASElevels ALLBASElevels NOFVLABel fvwrap fvwrapon",
    "sysuse": "all",
    "tab1": "Generate Plot subpop matcell matrow",
    "tab2": """
        All Exact Gamma LRchi2 Taub V CChi2 CLRchi2 Expected ROWSORT COLSORT Wrap KEY NOLOg matcell
        matrow matcol
    """,
    "tabstat": "Labelwidth VARwidth CASEwise NOSEParator",
    "tabulate": """
        All Exact Gamma LRchi2 Taub V CChi2 CLRchi2 Expected ROWSORT COLSORT Wrap KEY NOLOg matrow
        matcol Plot subpop
    """,
    "tokenize": "Parse",
    "use": "NOLabel",
}

# Qualifiers, kinds of weight and `by`, by the command's full name.
QUALIFIERS = {
    "regress": "iweight",
    "logit": "iweight",
    "logistic": "iweight",
    "mlogit": "iweight",
    "capture": "by",
    "collapse": "iweight",
    "mark": "iweight",
    "correlate": "by fweight aweight",
    "describe": "using",
    "egen": "by",
    "pca": "by",
    "pwcorr": "by fweight aweight",
    "recode": "by",
    "sort": "in",
    "summarize": "by fweight aweight iweight",
    "tabstat": "by fweight aweight",
    "tabulate": "by fweight aweight iweight",
}

OPERATOR = re.compile(r"(?:i|ib\w+|i?\d+[bon]*|c|[LFDSlfds]\d*)\.(?=[^\W\d]|\()")


def lacking(what: str, span: Span | None = None, *, code: int = ReturnCode.SYNTAX) -> Unsupported:
    """Make the error for a part of Stata that knncli does not have."""
    return Unsupported(f"knncli does not have Stata's {what}", span, code=code)


def refuse_stata_function(name: Span) -> None:
    """Fail if a function that knncli does not know is one of Stata's."""
    if name.text in FUNCTIONS.split() or name.text in MATRIX_FUNCTIONS.split():
        raise lacking(f"function {name.text}()", name, code=ReturnCode.UNKNOWN_FUNCTION)


def refuse_stata_egen_function(name: Span) -> None:
    """Fail if an egen function that knncli does not know is one of Stata's."""
    if name.text in EGEN_FUNCTIONS.split():
        raise lacking(f"egen function {name.text}()", name, code=ReturnCode.UNKNOWN_FUNCTION)


def refuse_operator(term: Span) -> None:
    """Fail if a term starts with an operator for factors or time series, as in i.x or L.x."""
    if operator := OPERATOR.match(term.text):
        raise lacking(f"operator {operator.group()} here", term)


def stata_allows(command: str, qualifier: str) -> bool:
    return qualifier in QUALIFIERS.get(command.lower(), "").split()
