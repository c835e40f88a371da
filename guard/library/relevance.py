"""Which skills a prompt has enough in common with to be suggested unasked."""

import math

from guard.library import ranking
from guard.library.index.store import FILLER_ROWS, Store
from guard.library.query import parse

# Common in conversation but rare in skills, so that BM25 takes them for telling. Enough of them would pass any floor.
_EVERYDAY_WORDS = frozenset(
    """able actually afternoon again against ago agree agreed ah ahead almost alone along already alright although
    always amazing another anybody anyone anything anyway anywhere apologies appreciate around ask asked asking aside
    away awesome back bad believe best better between big bit brilliant bye came cannot care carry certain certainly
    cheers clearly come comes coming completely continue cool correct couldn course day days definitely didn different
    doesn done doubt down earlier early easy either else end enough entirely especially even evening ever every
    everybody everyone everything exactly excellent except expect expected fair fairly far feel feeling feels felt few
    finally fine finish finished first forget forgot found funny further gets getting given glad go goes going gone
    good goodbye got great guess hadn half hang happen happened happening happens happy hard hasn haven hear heard
    hello hey hi hmm hold honestly hope hour hours however huh idea indeed instead isn keep keeping kept kind knew
    know last late later least leave leaving left less lets little long longer look looked looking looks lot lots love
    lovely luck made makes making many matter may maybe mean means meant might mind mine minute minutes mistake moment
    morning mostly much must myself nearly neither never nevermind next nice night nobody none nope nothing now
    obviously off often oh ok okay one ones oops otherwise perfect perhaps please possibly pretty probably proceed put
    quick quickly quite rather ready real really reason remember rest right said saw say saying says second see seem
    seemed seems seen sense shall short shouldn simple simply since somebody somehow someone something sometimes
    somewhere soon sorry sounds start started stay still stop stopped stuff suppose supposed sure take taken takes
    taking talked talking telling thank thanks thing things think thinking third though thought three time times today
    together told tomorrow tonight took totally tried true try trying turn two understand understood unless usually
    wait waiting wanted wants wasn way ways week weekend welcome well went weren whatever whenever wherever whether
    whichever whole wish without won wonder wonderful wondering work worked working works worry worse worth wouldn wow
    wrong yeah year yep yes yesterday yet yours yourself yup
    """.split()  # noqa: SIM905
)


def relevant_paths(store: Store, prompt: str) -> set[str]:
    """The skills that reach the floor without everyday words, and not by their body alone."""
    # About what one word scores that a single skill holds, so a prompt needs more in common with a skill than that.
    floor = 4 * math.log(store.count() + FILLER_ROWS)
    paths = set()
    for match in ranking.matches(store.db, parse(prompt).without(_EVERYDAY_WORDS)):
        if match.score < floor:
            break
        if match.parts["summary"]:
            paths.add(match.row.path)
    return paths
