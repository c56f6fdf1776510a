"""AI code review that can be a required check."""

# Every command imports this package, so it imports nothing, not even `typing`, until `merge` is asked for.
TYPE_CHECKING = False

__all__ = ["merge"]
__version__ = "0.2.0"

if TYPE_CHECKING:
    from reviewer.merging import merge
else:

    def __getattr__(name):
        if name != "merge":
            raise AttributeError(f"module 'reviewer' has no attribute {name!r}")
        from reviewer.merging import merge

        return merge
