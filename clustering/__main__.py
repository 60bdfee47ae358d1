import gc


def run_program() -> int:
    # Imports allocate a million long-lived objects, which every collection would traverse.
    gc.set_threshold(200_000)
    from clustering.cli import main

    exit_status = main()
    gc.freeze()
    return exit_status


if __name__ == "__main__":
    raise SystemExit(run_program())
