"""What the spelling of a Korean word says about whether its sentence ends there. All patterns read normalised text."""

import re

_CODAS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆ"


def _with_coda(coda: str) -> str:
    """Every syllable that ends in this consonant, for a character class."""
    index = _CODAS.index(coda)
    return "".join(map(chr, range(ord("가") + index, ord("힣") + 1, 28)))


_N, _L, _M, _B, PAST = map(_with_coda, "ㄴㄹㅁㅂㅆ")

FLOURISH = "ㄱ-ㅣ~∼^ෆღ☀-☝☟-➓⭐⭕\U0001f1e6-\U0001faff"
"""Laughter, tears and emoji, for a character class. They belong to the sentence before them."""
EMOTICON = (
    r"(?:[:;]-?[()]+|[:;]-?[DPp](?![A-Za-z\d])|>[_.ㅁ]?<|[T\-+@*]_+[T\-+@*]|T\.T|\^[_.0oO-]+\^|\*\^\^\*?"
    r"|\b(?:XD|OTL)\b|,,+|;;+|[٩ヽ\\]?\((?=[^()]*[^ -~])[^()A-Za-z0-9가-힣一-鿿]{3,16}\)[و۶ノﾉ/]?)"
)
"""Such as :), :D, >_<, T_T, ^0^, ;; and (•ᴗ•)."""
DECORATION = rf"(?:{EMOTICON}|[{FLOURISH}])"
FOOTNOTE = r"\[(?:(?:[가-힣A-Za-z]{1,4} ?)?\d{1,3}|[a-z]|[가-힣 ]{1,8} 필요)\](?::\d{1,4}(?:[-~–]\d{1,4})?)?"
"""Such as [1], [주 1], [2]:34, [a] and [출처 필요]."""
ASIDE = r"\((?=[^()]{0,30}[가-힣A-Za-z0-9])[^().?!]{1,30}\)"
"""A few words in brackets, such as (주말 제외)."""

# Each of these is written to match at the end of a word, and tested on its last few characters.
SURELY_FINAL = re.compile(
    rf"(?:[{_B}]니[다까]|[{_B}]시다|[{_B}으하주]시오|[어아여해워와봐줘돼세셔네데군나까게래예에지고구려져겨쳐라든걸대써켜가거서듯]요|[가-힣]죠|[가-힣]줘"
    rf"|[{PAST}](?:음|네|구나|냐)|(?<![갔왔])(?<=[{PAST}없])다|[한된는]다"
    rf"|(?:[{PAST}없]어|[하주]세|[{PAST}하시]네|같아|좋아)[용욤염여영]|[{_B}]니[당닷]|[{PAST}]당|[{PAST}없]슴다|[하보주가으]셈)$"
)
"""Endings that close a sentence unless a quoting verb follows: 갑니다, 좋아요, 먹었다, 먹었음, 맛있어용."""
FINAL_WITHIN_WORD = re.compile(
    rf"[다요](?:(?<=[{_B}]니다)|(?<=[{PAST}없]어요|[{PAST}하]네요|[하주]세요|같아요|[{_L}]게요))"
    r"(?=[가-힣]{2})(?!만|마는|그려|라[고는며면]|하[고는며면]|[가는를도와로]\b|에서|보다|처럼|[이였입][다니])"
)
"""Polite endings with the next sentence run on to them: 잘먹었습니다다음에또올게요."""
MAYBE_FINAL = re.compile(
    rf"(?:[다요죠까네나냐니지어아야해워와봐줘돼자라래걸군듯용여영당넹징오쥬꺼거{_M}]|거든|구[만먼]|더라[고구]|지롱|어때|(?:^|지)마"
    rf"|[{_L}]게|[{_N}][가데])$"
)
"""Endings that some sentences close with, as do many words that close none: 먹어 and 영어, 진함 and 명함."""
NOT_FINAL = re.compile(
    r"(?:보다|마다|에다|게다|[까부]지|아니라|따라|[위대통의인비관]해|(?:^|[필중주수소개강])요|처럼|만큼|^[다음어아자]|(?:^|[이거러으하마])나)$"
)
"""The commonest of those other words: 보다, 위해, 필요."""

EXCLAIMED = re.compile(
    r"(?:(?<![마가노다])[을를은는]|에서|에게|으로|처럼|면서|지만|으면|"
    r"(?:^| )(?:드디어|바로|정말|너무|꼭|딱|무려|절대|특히|또|더|아주|완전"
    r"|일단|우선|그리고|그런데|하지만|그래서|역시|과연))$"
)
"""Words that an exclamation mark stresses, and does not end a sentence at: 드디어! 다녀왔어요."""
INTERJECTION = re.compile(r"(?:아+|오+호?|우?와+|앗|헉|어머|아차|아 ?참|참|자|야|짠|짜잔|캬|크으?|휴|아이고)~*")
"""One of these, with its exclamation mark, opens the sentence after it: 아! 그리고."""
HEDGED = re.compile(r"(?:느낌|비슷|스러|듯|쯤|만에|남짓|[한인]\b|맛이?\b|걸[려렸리린]|되[는었]|됐|[이그]런 [느식거게])")
"""A next word that shows a question mark to be a hedge: 약간 매콤? 한 맛."""
SURELY_GOES_ON = re.compile(
    r"(?:[,、·/&+=(\[“‘]|[을를은는의에]|에서|에게|한테|께서|으로|부터|까지|처럼|보다|마다|"
    r"[하이으되]며|면서|지만|으나|으면|도록|"
    r"[하되했었았였있없다라]고|하여|[위대통의인비관]해|"
    r"(?:^| )(?:및|또는|혹은|그리고|그러나|그|이|저|한|더|안|못|수))(?<!회의)"
    r"(?<!주의)(?<![강정논합협문동결건]의)(?<![마가노]을)$"
)
"""Particles and endings that no sentence stops at: 책을, 가지만."""
MAYBE_GOES_ON = re.compile(rf"[이가도로와과만고서며면게나데니어아여해히의을듯러려자다지라든{_N}{_L}]$")
"""Those that nouns end in too: 친구가 and 휴가."""

CASE_MARKED = re.compile(r"[가-힣](?:[은는을를]|[가-힣][이가로]|에서|에게) ")
"""A word that waits for a predicate: 정부는."""

QUOTING = re.compile(
    r"(?:이?라(?:고|며|면서|는|던|니)[도는만]?|이?란|[며는을를에의과로]|(?<! )와|이다|였다|이었다)(?![가-힣])"
)
"""A next word that makes what came before it a quotation: 라고, 는."""
MAYBE_QUOTING = re.compile(
    r"(?:하(?:고|며|면|면서|는|던|더니|더라도|여|자|였다|기에|길래|니|니까|더라|겠다|겠습니다|셨다|지)|[한했]다|할|고|해[도서야요]|하[네더죠][가-힣]*"
    r"|합니다|했[는더던지으고어습][가-힣]*|싶[가-힣]+|등[가-힣]{0,2}|같은|식의|식으로|정도[가-힣]?)(?![가-힣])"
)
"""A next word that does so after a closing mark or a bare ending, but may also open a sentence: 하고, 싶다."""
SAYING = re.compile(r"(?:물[어었으]|묻[고는자더]|말[하했해한]|외[치쳤쳐]|소리[치쳤쳐]|중얼|속삭|대답[하했해])")
"""A verb of speech, which goes on from a quotation with no particle: “간다.” 말했다."""
AUXILIARY = re.compile(
    r"(?:보[니면다]|보니까|치[고자면더][가-힣]*|[갔왔오가][가-힣]?다|뿐[가-힣]*|못해|말[고다았][가-힣]*|해"
    r"|또는|혹은|할[지것수만][가-힣]*|여[기겨겼긴][고며어는다]|여겨[지진졌][가-힣]*|(?:생각|판단|얘기|이야기)[하해했한할합되][가-힣]*)(?![가-힣])"
)
"""A next word that makes a bare 다 a connective or a quotation: 하다 보니, 옳다 여기고."""


def may_be_final(word: str) -> bool:
    return bool(MAYBE_FINAL.search(word[-3:]) and not NOT_FINAL.search(word[-4:]))


def without_m(word: str) -> str:
    """빠르 for 빠름, or nothing if the word does not end in ㅁ."""
    return word[:-1] + chr(ord(word[-1]) - _CODAS.index("ㅁ")) if word[-1] in _M else ""
