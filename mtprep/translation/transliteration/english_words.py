"""Model-written lists of the English words that mark a name, or show that there is none."""


def _parse_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A title that is a part of the name in Myanmar, and one that is translated.
NAME_TITLES = _parse_words("dr mr mrs ms prof")
ROLE_TITLES = _parse_words(
    "miss sir lady lord professor doctor president senator governor mayor judge captain colonel "
    "sergeant uncle aunt aunty auntie"
)
# Names that are also common words.
AMBIGUOUS_GIVEN_NAMES = _parse_words(
    "amber april art autumn basil bill bob brook bud carol chase chip chuck cliff crystal daisy "
    "dawn dean don drew earl faith frank gene ginger grace grant guy harry hazel heather holly "
    "hope hunter iris ivy jack jade jasmine jay jean jimmy joy june lance lily mark mason matt "
    "max may mike miles nick olive pat patty pearl penny ray rich rob robin rod rose ruby sandy "
    "sky sue summer victor violet wade will"
)
AMBIGUOUS_SURNAMES = _parse_words(
    "baker banks barber bell berry best bird bishop black bond brooks brown burns bush butler "
    "carpenter carter castle clay cook cooper cross day fields fisher ford foster fox frost gates "
    "gold gore gray green grey hall hill hunt hunter jobs king knight lamb lane little long love "
    "mason may miller moon moss page park porter potter price reed rice rose sharp shepherd "
    "singer smith snow stone strong swift trump turner walker ward waters weaver wells west white "
    "wolf wood woods young"
)
# They make a capitalised phrase an institution, a place or an event, whose words are translated.
GENERIC_NOUNS = _parse_words(
    "academy act agency airlines airport army association avenue award bank bay beach board "
    "bridge building canal cathedral center centre church city club college commission committee "
    "company corporation council county court cup department district division empire falls "
    "festival foundation group highway hospital hotel house institute international island "
    "islands lake library market memorial ministry mountain mountains museum national office "
    "organisation organization pagoda party prize province region river road school sea square "
    "stadium state station street temple times tower township university valley village war"
)
DETERMINERS = _parse_words("a an the this that these those my your his her its our their each any")
FUNCTION_WORDS = DETERMINERS | _parse_words(
    "about after all also and are as at be before but by can did do does for from had has have he "
    "how i if in into is it me no not of off on or out over she so than then they to under up us "
    "was we were what when where which while who why with without would you"
)
CALENDAR_WORDS = _parse_words(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december mon tue wed thu fri sat sun jan feb mar "
    "apr jun jul aug sep sept oct nov dec"
)
# The lower-case words inside a name.
PARTICLES = _parse_words("al bin da de del della der di dos du el la le van von")
