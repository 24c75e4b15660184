"""Loads the parts of a tagger's folder, of either format."""

from typing import TYPE_CHECKING, NamedTuple

from transforms.annotation.tagger.format1.frames import Format1FrameChooser
from transforms.annotation.tagger.format1.subevents import Format1Linker
from transforms.annotation.tagger.format1.tagger import Format1Tagger
from transforms.annotation.tagger.frames import FrameChooser
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.subevents import SubeventLinker
from transforms.annotation.tagger.syntax import SyntaxParser
from transforms.annotation.tagger.tagger import Tagger
from transforms.support.lean_imports import hiding

if TYPE_CHECKING:
    from transforms.annotation.parsing import Parser


class Networks(NamedTuple):
    """In the order in which they work."""

    parser: "SyntaxParser | Parser"
    tagger: Tagger
    frames: FrameChooser | Format1FrameChooser
    linker: SubeventLinker | Format1Linker | None


def load_networks(folder: str, device: str, parents: bool) -> Networks:
    """Only a folder of format 1 needs spaCy's model."""
    if TaggerSettings.load(folder).format == 1:
        with hiding("torch"):
            from transforms.annotation.parsing import Parser
        linker = Format1Linker(folder) if parents else None
        return Networks(
            Parser(), Format1Tagger(folder, device), Format1FrameChooser(folder), linker
        )
    parser = SyntaxParser(folder, device)
    return Networks(
        parser,
        Tagger(folder, device, parser.encoder.vocabulary),
        FrameChooser(folder, device),
        SubeventLinker(folder, device) if parents else None,
    )
