"""Bytes to text."""

import pytest

from taf_engine.errors import TafError
from taf_engine.text.languages import language
from taf_engine.transcripts.files import read_text

FILLER = b"Nothing but plain letters here.\n" * 9000


def read(tmp_path, data, *codes):
    (tmp_path / "saved.txt").write_bytes(data)
    return read_text(tmp_path / "saved.txt", *map(language, codes))


@pytest.mark.parametrize(
    ("data", "code", "line"),
    [
        ("Zoë winkt.\r\nSie geht".encode() + b"\x85\r\n", "de", 2),
        ("Zoë waves.\n".encode() + FILLER + b"That\x92s all.\n", "en", 9002),
        (b"We\x92re here.\r" + FILLER + "So is Zoë.".encode(), "en", 1),
        (b"\xef\xbb\xbfFine.\n\x93So,\x94 he said.\n", "en", 2),
        ("Привет.\nКак".encode() + b"\xa0" + "дела?".encode(), "ru", 2),
        ("大家好。\n谢谢".encode() + b"\xa1\xa3", "zh", 2),
        ("Guten Tag.\rSchöne Grüße für alle.\r".encode("mac-roman"), "de", 2),
        ("Hello.\nСпасибо за внимание.\n".encode("cp1251"), "en", 2),
    ],
    ids=range(8),
)
def test_a_byte_that_does_not_fit_is_refused_with_its_line(tmp_path, data, code, line):
    with pytest.raises(TafError, match=f"line {line} is not UTF-8 text"):
        read(tmp_path, data, code)


def test_utf_16_needs_no_mark(tmp_path):
    text = "Добрый день, как у вас дела?\nВсё хорошо.\n"
    assert read(tmp_path, text.encode("utf-16-le"), "ru") == text


def test_utf_16_that_is_cut_off_names_its_line(tmp_path):
    with pytest.raises(TafError, match="line 2 is not UTF-16 text"):
        read(tmp_path, "One.\nTwo.".encode("utf-16")[:-1], "en")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Er sagte „Gruß“ und ging hinüber.", ["de"]),
        ("Il a dit «\xa0été\xa0» à côté.", ["fr"]),
        ("Ні, дякую. Він уже пішов.", ["uk"]),
        ("boat\tłódź na jeziorze", ["en", "pl"]),
        ("weather\t今天天气很好", ["en", "zh"]),
        ("今日はいい天気ですね。", ["ja", "en"]),
        ("صباح الخير يا أصدقاء", ["ar"]),
    ],
)
def test_the_languages_code_page_is_read(tmp_path, text, codes):
    code_page = language(codes[-1] if codes[0] == "en" else codes[0]).code_page
    assert read(tmp_path, text.encode(code_page), *codes) == text


def test_a_chats_fence_goes_and_lines_keep_their_numbers(tmp_path):
    assert read(tmp_path, b"```csv\r\nen,de\r\n```\r\n", "en") == "\nen,de\n"
