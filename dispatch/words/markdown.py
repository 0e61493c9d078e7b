import re


def escaped(text: str) -> str:
    """Names stay text: no markup, no new row, and no mention of a person."""
    one_line = "".join(each if each.isprintable() else " " for each in text)
    return re.sub(r"([\\`*_\[\]<>|#~&$])", r"\\\1", one_line).replace("@", "@&#8203;")


def escaped_around_code(text: str) -> str:
    return "".join(part if odd % 2 else escaped(part) for odd, part in enumerate(re.split(r"(`[^`\r\n]+`)", text)))
