"""Stata's commands, by what a script loses if one is passed over.

A name is looked up here only when knncli lacks the command or a part of it, so it may stay when
knncli gains the command. Capitals mark the shortest abbreviation, and a colon joins a subcommand.
"""

from enum import Enum, auto
from typing import NamedTuple

from knncli.errors import Span
from knncli.stata.language import words


class Effect(Enum):
    """The most that a command does."""

    NONE = auto()  # It stores nothing, and can be taken to succeed.
    DRAWS = auto()  # It may overwrite r(), and can be taken to succeed.
    RETURNS = auto()  # It stores r(), or its success tells something about the data.
    ESTIMATES = auto()  # It also replaces the current fit.
    ADDS = auto()  # It makes new variables, and leaves the others and the fit alone.
    CHANGES = auto()  # It may change data, macros, matrices, random draws or what runs next.


NAMES = {
    Effect.NONE: """
        BRowse window pause ssc net adopath sysdir ado update about which findit search view doedit
        db beep sleep ls dir type matlist NOTEs translate translator cmdlog memory Query
        PRogram:DIr PRogram:List MATrix:DIr SCAlar:DIr
        CRETurn:LIst SRETurn:LIst SRETurn:CLEAR mata:clear eststo:clear
        List MATrix:List
    """,
    Effect.DRAWS: """
        GRaph TWoway SCatter line HISTogram kdensity qnorm pnorm qchi pchi qqplot quantile symplot
        dotplot spikeplot sunflower lowess lpoly tsline xtline scoreplot loadingplot screeplot
        biplot cabiplot mcaplot mdsconfig mdsshepard coefplot marginsplot rvfplot rvpplot avplot
        avplots lvr2plot cprplot acprplot binscatter gladder qladder stem grstyle catplot
        caprojection mcaprojection procoverlay rocplot rocregplot cchart pchart spineplot heatplot
        grmeanby serrbar cvplot coefpath bicplot ac pac rchart xchart shewhart
        cluster:DENDrogram cluster:tree esttab estout outreg outreg2 putexcel putdocx putpdf
    """,
    Effect.RETURNS: """
        lroc lsens lstat lfit roctab roccomp codebook INSpect mdesc fre ttest ttesti ztest
        ranksum signrank signtest median kwallis ksmirnov ONEway loneway sdtest robvar prtest
        prtesti bitest swilk sfrancia sktest spearman ktau pcorr tetrachoric polychoric alpha kap
        kappa icc hotelling mvtest manovatest ci cii ameans ladder lv tabi
        brier rocgold cc cci cs csi mcc mcci ir iri mhodds tabodds symmetry symmi nptrend runtest
        ztesti sdtesti bitesti esizei ciwidth wntestq pperron lassocoef lassogof lassoinfo
        lassoknots table dtable etable collect
        tabdisp TEst testparm testnl lrtest hausman lincom nlcom contrast pwcompare margins linktest
        vif hettest ovtest fitstat listcoef power esize lookfor isid labelbook compare cf
        distinct unique xtsum xttab xtdescribe dfuller corrgram checksum
        misstable:PATterns misstable:tree misstable:NESTed
        duplicates:List duplicates:Examples log:Query cluster:stop
        ESTimates:TABle ESTimates:STATs ESTimates:DEScribe ESTimates:Query
        ESTimates:NOTEs ESTimates:SELected ERETurn:DIsplay log:
        estat:ic estat:vce estat:vif estat:gof estat:HETTest estat:OVTest estat:IMTest estat:anova
        estat:manova estat:CANontest estat:LOAdings estat:STRucture estat:CORrelations
        estat:COVariance estat:GRMeans estat:GRDistances estat:CLASSFunctions estat:CLASsification
        estat:kmo estat:smc estat:anti estat:RESiduals estat:common estat:factors estat:esize
        estat:ROTATECompare estat:dwatson estat:bgodfrey estat:icc estat:auc estat:firststage
        estat:COordinates estat:DIstances estat:INertia estat:PRofiles estat:TAble estat:SUBinertia
        estat:CONfig estat:PAIRwise estat:QUAntiles estat:STRess estat:COMpare estat:mvreg
        cluster:list cluster:dir cluster:notes cluster:query factortest mvnormal multinorm sortl
        estat:overid estat:endogenous estat:SUmmarize
        SUmmarize TAbulate tab1 tab2 tabstat CORrelate pwcorr Describe
    """,
    Effect.ESTIMATES: """
        REGress areg reghdfe ivregress ivreg2 logit logistic PROBit mlogit mprobit ologit oprobit
        clogit cloglog biprobit hetprobit ivprobit exlogistic firthlogit fracreg betareg poisson
        nbreg zip zinb tobit intreg truncreg heckman glm qreg rreg nl newey prais arima arch var vec
        sureg reg3 gmm xtreg xtlogit xtprobit xtpoisson xtgee xtmixed mixed melogit meprobit meglm
        stcox streg sem gsem ANova MANOva mvreg canon pca pcamat FACtor factormat ROTate ca
        camat mca mds mdsmat procrustes lasso elasticnet mean proportion total ratio pwmean rocfit
        mdslong rocreg boxcox binreg scobit slogit nlogit cnsreg hetregress eivreg sqreg sqrtlasso
        suest estpost estadd ERETurn:clear ERETurn:post ERETurn:repost ERETurn:LOCal ERETurn:SCAlar
        ERETurn:MATrix ESTimates:esample ESTimates:title
    """,
    Effect.ADDS: """
        cluster:Kmeans cluster:KMEDians cluster:Singlelinkage cluster:Averagelinkage
        cluster:COmpletelinkage cluster:WAVeragelinkage cluster:MEDianlinkage
        cluster:CENTroidlinkage cluster:WARDslinkage cluster:GENerate cluster:drop cluster:use
    """,
    Effect.CHANGES: """
        joinby cross contract reshape expandcl fillin stack xpose
        cluster clustermat tsset tsfill tsappend xtset svyset svy stset mi ipolate
        drawnorm corr2data bsample separate webuse INFile infix odbc jdbc OUTfile saveold
        PRogram mata python java frame frames frlink frget frput SHell xshell winexec copy rmdir
        EDit bootstrap bs jackknife permute simulate statsby rolling
        stepwise sw nestreg fp mfp postutil mkmat eststo unab
        TOKENize gettoken numlist include file filefilter range
        insobs recast renvars renpfix rencode mkspline orthog matname numlabel char constraint
        fvset fvexpand fvrevar vl unicode zipfile unzipfile snapshot datasignature predictnl
        winsor winsor2 carryforward labmask for makecns dyndoc assertnested
        import:sasxport import:dbase
        import:fred import:haver export:sasxport5 export:sasxport8 export:sasxport export:dbase
        export:spss LAbel:copy LAbel:save LAbel:LANGuage MAcro:DEFine
        SRETurn ESTimates:for collect:export collect:save
        MATrix:ACcum MATrix:GLSAccum MATrix:OPACCUM MATrix:VECAccum MATrix:SYMEigen
        MATrix:EIGENVALues MATrix:svd MATrix:SCOre MATrix:DISsimilarity MATrix:REName
        MATrix:ROWEq MATrix:COLEq MATrix:ROWJOINbyname MATrix:COLJOINbyname
    """,
}


class StataCommand(NamedTuple):
    """A command of Stata, and the one or two words that name it in a script."""

    full_name: str
    name: Span
    effect: Effect
    is_subcommand: bool


def stata_command(text: Span) -> StataCommand | None:
    """Find the command that the text starts with. A subcommand wins over its first word alone."""
    first, rest = words.first_word(text)
    second, _ = words.first_word(rest)
    alone = None
    for effect, names in NAMES.items():
        for entry in names.split():
            name, colon, member = entry.partition(":")
            if not words.abbreviates(first.text, name):
                continue
            full_name = f"{name} {member}".strip().lower()
            if not colon:
                alone = alone or StataCommand(full_name, first, effect, is_subcommand=False)
            elif words.abbreviates(second.text, member):
                return StataCommand(full_name, text.cut(end=second.end), effect, is_subcommand=True)
    return alone
