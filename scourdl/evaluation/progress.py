"""How a run tells its caller what it is doing."""


class Progress:
    """This base is silent. The command line draws a bar with its subclass."""

    def start(self, label: str, fits: int, at_most: bool = False) -> None:
        """A stage begins. A search may need fewer fits than `fits`, when candidates coincide."""

    def advance(self, fits: int) -> None:
        """So many more fits are done."""

    def note(self, text: str) -> None:
        """A stage without a count begins."""
