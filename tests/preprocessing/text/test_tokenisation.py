"""Word tokenisation."""

import pytest

from clustering.preprocessing.text.tokenisation import tokenise_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The cat's 2nd_hat, well-worn!", "the cat s nd hat well worn"),
        ("CAFÉ cafe\u0301 Stra\u00adße", "café café straße"),
        ("Привет, мир", "привет мир"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("كَتَبَ، می\u200cروم", "كَتَبَ می\u200cروم"),
        ("see https://a.test/café?x=y and (WWW.a.test) or example.org.", "see and or"),
        ("mail me@a.test or try a.test/page", "mail or try"),
        ("请看https://a.test/x，谢谢", "请 看 谢谢"),
        ("我们喜欢足球比赛和iPhone手机", "我们 喜欢 足球比赛 和 iphone 手机"),
        ("顧客満足度はサービスとＰＣで決まる", "顧客 満足度 は サービス と pc で 決 まる"),
        ("İstanbul", "istanbul"),
        ("it ended.Coming next: this/that", "it ended coming next this that"),
        ("123 ½ ❤️", ""),
    ],
)
def test_text_is_tokenised_in_any_script(text, words):
    assert tokenise_text(text) == words.split()
