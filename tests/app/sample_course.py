"""A course of two sample pages. Run this file to serve it."""

from pathlib import Path

from fm_app import course, launcher


class SamplePage(course.Page):
    file = Path(__file__).with_name("sample_page.py")


class OtherPage(course.Page):
    file = Path(__file__).with_name("sample_other_page.py")


PAGES = [
    SamplePage("/sample", "Sample", "Does it work?", 1, "Tests", "home"),
    OtherPage("/other", "Second", "Does this work too?", 1, "Tests", "home"),
]

if __name__ == "__main__":
    course.PAGES = [course.find("/glossary"), *PAGES]
    launcher.main()
