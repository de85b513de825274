"""One JSON object a line on standard error, with none of users' text."""

import json
import logging
import traceback
from datetime import UTC, datetime


class JsonFormatter(logging.Formatter):
    """Fields come from `extra={"fields": {...}}`.

    An exception's message, and the details that asyncio adds after a first line, can quote any text. Only the
    exception's type and where it was raised are kept.
    """

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage().partition("\n")[0],
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            entry["error"] = record.exc_info[0].__name__
            entry["traceback"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        return json.dumps(entry)


def _is_news(record: logging.LogRecord) -> bool:
    """gRPC reports it as an error of ours when a connection breaks under a reply."""
    return not (record.exc_info and record.exc_info[0] and record.exc_info[0].__name__ == "ExecuteBatchError")


def configure(level: str) -> None:
    """`level` is for our own messages. Libraries stay at warnings, since their debugging quotes requests."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(_is_news)
    logging.basicConfig(handlers=[handler], level="ERROR" if level == "error" else "WARNING", force=True)
    logging.getLogger("yeonri").setLevel(level.upper())
    logging.captureWarnings(True)
