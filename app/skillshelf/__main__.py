import gc


def main() -> None:
    # A command makes many small records and hardly a cycle, so the collector's work would mostly be in vain.
    gc.set_threshold(1_000_000, 20, 20)
    from skillshelf import cli  # importing makes many of them

    try:
        cli.main()
    finally:
        gc.freeze()  # spares the last collection, at exit


if __name__ == "__main__":
    main()
