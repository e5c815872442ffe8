"""Give up writing outside some folders by Landlock, then become a command.

Run as a script: landlock_launcher.py PACKAGES FOLDER... -- COMMAND...
"""

import os
import signal
import sys

TRUNCATE_ABI = 3
"""Before this version (Linux 6.2), Landlock lets a process empty any file."""


def main(packages: str, *arguments: str) -> None:
    sys.path.append(packages)
    from landlock import FSAccess, LandlockError, Ruleset, landlock_abi_version

    divide = arguments.index("--")
    folders, command = arguments[:divide], arguments[divide + 1 :]
    try:
        if landlock_abi_version() < TRUNCATE_ABI:
            sys.exit("this kernel cannot stop truncation, which takes Linux 6.2")
        writes = FSAccess.all() & ~(FSAccess.EXECUTE | FSAccess.READ_FILE | FSAccess.READ_DIR)
        rules = Ruleset(restrict_rules=writes)
        # A device node made by root would be a way to the whole disk.
        rules.allow(*folders, rules=writes & ~(FSAccess.MAKE_BLOCK | FSAccess.MAKE_CHAR))
        rules.allow(os.devnull, rules=FSAccess.WRITE_FILE | FSAccess.TRUNCATE)
        rules.apply()
        # Python ignores this signal, and the command would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(command[0], command)
    except (LandlockError, OSError) as error:
        sys.exit(f"cannot start {command[0]} under Landlock: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
