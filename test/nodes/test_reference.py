from scripts.write_reference import MODELS, PAGES, with_current_tables


def test_the_parameter_reference_is_current():
    page = "".join(file.read_text() for file in PAGES)
    assert all(f"| `{name}` |" in page for model in MODELS for name in model.model_fields)
    assert page == with_current_tables(page), "run `python scripts/write_reference.py`"
