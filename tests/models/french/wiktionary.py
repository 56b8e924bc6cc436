"""A made-up dictionary in Wiktionary's StarDict format."""

import gzip
import io
import struct
import tarfile

from lexchoice.corpora.files import File
from lexchoice.corpora.wiktionary import read_wiktionary
from lexchoice.models.french import dictionary, expressions

# For each headword: its senses by part of speech, and its forms.
ENTRIES = {
    "rester": ({"verb": ["to stay", "to remain, be left"]}, "reste restons"),
    "lit": ({"noun": ["bed (furniture)", "(archaic) litter"]}, "lits"),
    "lire": ({"verb": ["(transitive) to read"]}, "lit lisons"),
    "entrer": ({"verb": ["to enter"]}, "entre entrons"),
    "entre": ({"prep": ["between"]}, ""),
    "table": ({"noun": ["table", "table, chart"]}, "tables"),
    "four": ({"noun": ["an oven", "flop"]}, "fours"),
    "éventuellement": ({"adv": ["possibly"]}, ""),
    "quatre": ({"noun": ["four"]}, ""),
    "prendre": ({"verb": ["to take"]}, "prend pris"),
    "ignorer": ({"verb": ["to ignore", "to be unaware of"]}, "ignore"),
    "savoir": ({"verb": ["to know"]}, ""),
    "prendre la porte": ({"verb": ["to leave"]}, ""),
    "petite porte": ({"noun": ["loophole"]}, ""),
    "porte de secours": ({"noun": ["emergency door"]}, ""),
    "porte de prison": ({"noun": ["(informal) grump"]}, ""),
    "à la porte": ({"adv": ["fired"]}, ""),
    "porte": ({"noun": ["door"]}, "portes"),
    "Marie": ({"name": ["Mary"]}, ""),
}


def pack_entries(entries):
    content, index, forms = b"", b"", b""
    for number, (word, (sections, inflections)) in enumerate(entries.items()):
        entry = "<br>".join(
            f"<i>{tag}</i><br><ol>{''.join(f'<li>{sense}</li>' for sense in senses)}</ol>"
            for tag, senses in sections.items()
        ).encode()
        index += word.encode() + b"\0" + struct.pack(">II", len(content), len(entry))
        forms += b"".join(f.encode() + b"\0" + number.to_bytes(4) for f in inflections.split())
        content += entry
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for suffix, data in {"dict.dz": gzip.compress(content), "idx": index, "syn": forms}.items():
            member = tarfile.TarInfo(f"words/words.{suffix}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return File("words.tar.gz", packed.getvalue())


def install_dictionary(monkeypatch):
    """Make the source `wiktionary-fr` hold `ENTRIES`, and return that dictionary."""
    [table] = read_wiktionary([pack_entries(ENTRIES)])

    def load_table(_, keep=None):
        return table if keep is None else table.filter(keep)

    for module in dictionary, expressions:
        monkeypatch.setattr(module, "load_table", load_table)
    return dictionary.load_dictionary(["wiktionary-fr"])
