"""Words that say nothing about a topic."""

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

_OTHER_LISTS = {
    "french": """
        à ai au aux avec avez avoir avons c ce ces cet cette comme d dans de des donc dont du elle elles en est et été
        être eux il ils j je l la le les leur leurs lui m ma mais me mes moi mon n ne ni nos notre nous on ont ou où par
        pas pour qu que qui s sa sans se ses si son sont sous suis sur t ta te tes toi ton tu un une vos votre vous y
        """,
    "german": """
        aber als am an auch auf aus bei bin bis da dann das dass dem den denn der des die dies diese dieser dieses doch
        du durch ein eine einem einen einer eines er es für habe haben hat hatte ich ihm ihn ihnen ihr ihre im in ist
        kann man mein mich mir mit nach nicht noch nur ob oder sein seine sich sie sind so über um und uns unter vom von
        vor war waren was wenn werden wie wir wird wurde zu zum zur
        """,
    "spanish": """
        a al ante como con cual cuando de del desde donde e el él ella ellas ellos en entre era es esa ese eso esta está
        están estas este esto estos fue ha han hasta hay he la las le les lo los más me mi mis muy ni no nos nosotros o
        para pero por porque que quien se ser si sin sobre son su sus también te tu un una unas unos usted y ya yo
        """,
}
STOP_LISTS = {"english": STOP_WORDS} | {name: frozenset(listed.split()) for name, listed in _OTHER_LISTS.items()}
