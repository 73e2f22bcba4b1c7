import gc


def main() -> None:
    # Many small records and hardly a cycle: at its default pace the collector takes a third of the time.
    gc.set_threshold(100_000, 20, 20)
    from skillshelf import cli  # importing is where much of that time goes

    try:
        cli.main()
    finally:
        gc.freeze()  # spares the last collection, at exit


if __name__ == "__main__":
    main()
