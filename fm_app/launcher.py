"""The `fm-lab` command."""

import argparse

from fm_app.course import SITE


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fm-lab", description="Serve FM Lab.")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--share", action="store_true", help="let anyone on your network connect")
    options = parser.parse_args(arguments)
    if options.port is not None and not 1 <= options.port <= 65535:
        parser.error("--port must be from 1 to 65535")
    return options


def streamlit_arguments(options: argparse.Namespace) -> list[str]:
    """Everything else is in `.streamlit/config.toml`, which Streamlit finds beside `app.py`."""
    address = "0.0.0.0" if options.share else "127.0.0.1"
    arguments = ["run", str(SITE / "app.py"), f"--server.address={address}"]
    if options.port:
        arguments.append(f"--server.port={options.port}")
    if options.no_browser:
        arguments.append("--server.headless=true")
    if options.share:
        # Streamlit's own greeting would ask an outside service for this machine's address.
        arguments.append("--logger.hideWelcomeMessage=true")
        if not options.port:
            arguments.append("--server.port=8501")
    return arguments


def main() -> None:
    options = parse()
    from streamlit import net_util
    from streamlit.web import cli

    if options.share:
        url = f"http://{net_util.get_internal_ip()}:{options.port or 8501}"
        print(f"Anyone on your network can open FM Lab at {url}", flush=True)
    cli.main(streamlit_arguments(options), prog_name="fm-lab")


if __name__ == "__main__":
    main()
