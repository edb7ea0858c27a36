"""English words that say nothing about a topic."""

STOP_WORDS = frozenset(
    """
    a about above across after again against all almost along already also although always am among an and another any
    anyone anything are aren around as at be because been before being below between both but by can cannot could couldn
    did didn do does doesn doing don done down during each either else etc even ever every few for from further get gets
    getting got had hadn has hasn have haven having he her here hers herself him himself his how however i if in into is
    isn it its itself just let ll may me might more most much must my myself neither no nor not now of off often on once
    one only onto or other others our ours ourselves out over own per quite rather re really same shall she should
    shouldn since so some someone something still such than that the their theirs them themselves then there therefore
    these they this those though through thus to too toward towards under until up upon us ve very via was wasn we well
    were weren what whatever when where whether which while who whom whose why will with within without won would wouldn
    yes yet you your yours yourself
    """.split()  # noqa: SIM905
)

# They help to rank, but highlighted in a message they would tell an attorney nothing.
MAIL_WORDS = frozenset(
    """
    bcc cc com date dear edu forwarded fw fwd gov hello hi htm html http https mailto message net org original please pm
    regards sent subject thank thanks wrote www
    """.split()  # noqa: SIM905
)
