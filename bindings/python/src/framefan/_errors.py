import enum


class Status(enum.IntEnum):
    """What failed. The numbers are those of the C ABI, and never change."""

    OK = 0
    INVALID_ARGUMENT = 1
    INVALID_HANDLE = 2
    GPU = 3
    DISPLAY = 4
    SOURCE = 5
    SYSTEM = 6
    SHARING = 7
    NO_SIGNAL = 8
    TIMEOUT = 9
    INTERNAL = 10

    @classmethod
    def _missing_(cls, value: object) -> "Status":
        # A newer library may know more.
        return cls.INTERNAL


class FramefanError(Exception):
    """A failure, with a text that names the cause and, where there is one, the remedy."""

    def __init__(self, text: str, status: Status = Status.INVALID_ARGUMENT) -> None:
        super().__init__(text)
        self.status = status
