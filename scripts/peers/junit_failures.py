"""Prints the failures in a JUnit XML report, once its counts are found to agree with its cases."""

import sys
from xml.etree import ElementTree


def main() -> None:
    report = ElementTree.parse(sys.argv[1]).getroot()
    for part in [report, *report.iter("testsuite")]:
        for count, tag in [("tests", "testcase"), ("failures", "failure")]:
            if int(part.attrib[count]) != len(list(part.iter(tag))):
                sys.exit(f"{part.tag} miscounts its {count}")
    for case in report.iter("testcase"):
        for failure in case.iter("failure"):
            sys.stdout.buffer.write(f"{case.attrib['classname']}: {failure.attrib['message']}\n".encode())


if __name__ == "__main__":
    main()
