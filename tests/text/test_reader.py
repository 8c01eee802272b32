"""What becomes a word."""

import base64
import binascii
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_topics.text import TopicVectorizer
from sklearn_topics.text._reader import _spelling


def words(text, **parameters):
    return " ".join(TopicVectorizer(**parameters).build_analyzer()(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# and F#: .NET or Qt?", "c++ c# f# .net qt"),
        ("ASP.NET, Node.js, C#.NET, C/C++ and c++11", "asp.net node.js c# .net c++ c++"),
        ("mod_rewrite __init__ foo__bar", "mod_rewrite init foo bar"),
        ("Objective-C, X-ray, AT&T, long-term", "objective-c x-ray at&t long term"),
        ("MP3 H1N1 3D 1990s 3.14 10px 2nd e4d909c290d0", "mp3 h1n1 3d"),
        ("John's dog won't bark, they'll say. It DOESN’T", "john dog bark"),
        ("The system's interest in fire", "system interest fire"),
        ("end.Start std::vector @Override #hashtag", "end start std vector override hashtag"),
        ("cats https://a.io/dogs?q=mice birds", "cats birds"),
        ("[cats](http://a.io/dogs) www.dogs.de dogs.com/mice", "cats"),
        ("mail:john.doe@dogs.co.uk, cats", "mail cats"),
        ('<p class="big">caf&eacute;&nbsp;<b>menu</b><br/>&amp;quot;', "café menu"),
        ("<script>var x = a<b;</script><style>p {color: red}</style><!-- note -->cats", "cats"),
        ("Where does the <script> tag belong?", "tag belong"),
        ("cats <dogs and mice> birds, cost < price", "cats dogs mice birds cost price"),
        (r":math:`\frac{mass}{volume}` .. note:: C:\temp\logs", "mass volume temp logs"),
        ("cat,dog,bird,fish,horse,mouse,snake,goat", "cat dog bird fish horse mouse snake goat"),
        ("MAN, 45, HIT BY BUS ON I-95; TWO HURT IN CITY.", "man hit bus hurt city"),
        ("😀Été à Noël ❤️garçon", "été noël garçon"),
        ("\ufeffﬁnance Ｗｉｄｅ hy\xadphen Java™", "finance wide hyphen java"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("ΟΔΟΣ Об'єкт İstanbul 한국어", "οδος об'єкт istanbul 한국어"),
        ("机器学习，用Python 猫 狗", "机器 器学 学习 python 猫 狗"),
        ("东京のコンピューター", "东京 京の コンピューター"),
        ("The U.S., U.S or US; U.K. or UK; U.N.-led", "u.s. u.s. u.s. uk uk un led"),
        ("HELP US, e.g. at 5 P.M. or via a.b", "help"),
        ("the u.s. and u.k., i.e. allies", "u.s. uk allies"),
        ("govern-\nment infla-\r\n  tion BUD-\nGET", "government inflation budget"),
        ("hy\xad\nphen ré\u2010\nsumé пра-\nво", "hyphen résumé право"),
        ("anti-\nAmerican pre-\n\nwar cats -\ndogs", "anti american pre war cats dogs"),
        ("kettle_x000D_\nrefund_x005F_x000D_parcel", "kettle refund parcel"),
        (
            r"kettle\nnoise\r\nRefund\tvalue\\nparcel Q:\nTea",
            "kettle noise refund value parcel tea",
        ),
        (r"caf\u00e9 caf\xe9 caf\xc3\xa9 don\'t govern-\nment", "café café café government"),
        (
            r"$\nu \times \theta \rho$ mass C:\new\readme src\test\main",
            "mass new readme src test main",
        ),
        ("tea&amp;lt;br&amp;gt;&amp;amp;amp;quot;menu&nbspcard", "tea menu card"),
        ("storm bit.ly/map youtu.be/kq bbc.co.uk sourceforge.net/projects", "storm"),
        (r"storm http:\/\/t.co\/map", "storm"),
        ("stormhttps://t.co/Xk9zV8aB1cQq floodpic.twitter.com/Xk9zV8aB1c", "storm flood"),
        (
            "storm(t.co/x)flood a.com,rain [hail](http://a.io/x_(yy))wind",
            "storm flood rain hail wind",
        ),
        ("Node.js/Express ASP.NET/C# setup.py", "node.js express asp.net c# setup py"),
        ("كِتَاب مـدرسة סֵפֶר за́мок", "كتاب مدرسة ספר замок"),
        ("کتاب\u200cها විද්\u200dයාව co\u2060op \u200fשלום 👩\u200d💻", "کتابها විද්යාව coop שלום"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words(text, expected, form):
    assert words(unicodedata.normalize(form, text)) == expected


@pytest.mark.parametrize("encode", [binascii.b2a_uu, base64.encodebytes])
def test_encoded_files_are_dropped(encode):
    rng = np.random.default_rng(0)
    lines = b"".join(encode(rng.bytes(45)) for _ in range(200)).decode()
    found = words(f"cats\n{lines}dogs").split()
    assert (found[0], found[-1]) == ("cats", "dogs")
    assert len(found) < 20


@pytest.mark.parametrize(
    "piece",
    [
        "<script ",
        "<!-- ",
        "<a ",
        "<a b=",
        "a.",
        "a@",
        "&",
        "m\n",
        "&amp;",
        "\\",
        "\\n",
        "_x005F",
        "ab-\n",
        "t.co/,a",
    ],
)
def test_long_unclosed_markup_ends(piece):
    assert words(piece * 100_000 + " > cats").endswith("cats")


def test_case_and_accents():
    assert words("The Café CAFÉ", lowercase=False) == "Café CAFÉ"
    assert words("Café über Öl", language="de", strip_accents="unicode") == "cafe ol"
    assert words("ISPARTA İzmir", language="tr") == "ısparta izmir"


@given(
    st.lists(
        st.text(
            "aAéÉİΣﬁＡ™\xad\u0301\u0323\u0344न\u093c\u093f\u1100\u1161語\u200d\u064e\u0e33\u0e4d\u0e32я",
            max_size=4,
        )
    ),
    st.booleans(),
    st.sampled_from([None, "ascii", "unicode"]),
)
def test_the_kernel_asks_for_every_spelling_that_differs(tokens, lowercase, accents):
    vectorizer = TopicVectorizer(stop_words=None, lowercase=lowercase, strip_accents=accents)
    expected = list(filter(None, (_spelling(lowercase, accents, False, token) for token in tokens)))
    read = vectorizer._read_terms([tokens])
    assert [read.words[i] for i in read.ids if i >= 0] == expected
    assert len(read.words) == len(set(expected))


def test_stop_words():
    assert words("the Cat and Élan", stop_words=["CAT", "e\u0301lan"]) == "the and"
    assert words("the cat", stop_words=None) == "the cat"
    assert words("the but et le chien", language="fr") == "but chien"
    assert words("the chat et le", language="fr", stop_words="english") == "chat le"


def test_given_tokens_are_not_cut():
    assert words(["New York", "the", "R", "1984", "", "É"]) == "new york r 1984 é"
    assert words("A.B;42;The", tokenizer=lambda text: text.split(";")) == "a.b 42"


def test_chinese_is_segmented():
    assert words("我们在北京学习C++和经济", language="zh") == "北京 学习 c++ 经济"


def test_chinese_documents_stay_apart():
    documents = ["北京\0大学", "北", "京\n经济", ["学习经济"], "", "cats"] * 100
    vectorizer = TopicVectorizer(language="zh", stop_words=None, max_df=1.0)
    counts = vectorizer.fit_transform(documents)
    assert list(vectorizer.vocabulary_) == ["cats", "北京", "大学", "学习经济", "经济"]
    assert counts.sum(axis=1).A1.tolist() == [2, 0, 1, 1, 0, 1] * 100
