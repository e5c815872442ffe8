"""Which overrides the methods of the standard library's base classes call."""

_ROWS = (
    ("threading.Thread multiprocessing.Process", "start", "run"),
    ("html.parser.HTMLParser", "feed close", "handle_* unknown_decl"),
    ("ast.NodeVisitor ast.NodeTransformer", "visit generic_visit", "visit_* generic_visit"),
    ("cmd.Cmd", "onecmd", "do_* default emptyline"),
    ("cmd.Cmd", "cmdloop", "do_* default emptyline onecmd pre* post* complete*"),
    ("json.JSONEncoder", "encode iterencode", "default"),
    ("logging.Handler logging.StreamHandler", "handle", "emit filter"),
    ("logging.Formatter", "format", "format?* usesTime"),
    ("argparse.ArgumentParser", "parse_args parse_known_args", "error exit"),
    ("string.Formatter", "format vformat", "parse get_* convert_field format_field"),
    ("queue.Queue", "put put_nowait", "_put _qsize"),
    ("queue.Queue", "get get_nowait", "_get _qsize"),
    (
        "socketserver.TCPServer socketserver.UDPServer http.server.HTTPServer",
        "serve_forever handle_request",
        "*_request handle_error service_actions",
    ),
)

CALLBACKS = {
    f"{base}.{method}": overrides
    for bases, methods, overrides in _ROWS
    for base in bases.split()
    for method in methods.split()
}
