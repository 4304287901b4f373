import datetime
import operator

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stepwell.errors import UsageError
from stepwell.memory import Document, VectorDB
from tests.support.postgres import need_pgvector

VALUES = [0, 1, 1.0, -2.5, 2**53 + 1, 2**53, True, False, None, "", "1", "a", "B", "é", "😀", "%", "'; --", "z" * 5000]
KEYS = ["a", "b", "it's :odd {t}"]
RANGES = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
METADATA = [{}, *({KEYS[0]: value, KEYS[1 + n % 2]: VALUES[n : n + n % 3]} for n, value in enumerate(VALUES))]

value = st.sampled_from(VALUES)
condition = (
    value
    | st.dictionaries(st.sampled_from(["$eq", "$ne"]), value, min_size=1)
    | st.dictionaries(st.sampled_from(["$in", "$nin"]), st.lists(value, max_size=3), min_size=1)
    | st.dictionaries(st.sampled_from(list(RANGES)), st.sampled_from([0, 1.0, -9, "", "a", "Z", "é"]), min_size=1)
    | st.fixed_dictionaries({"$exists": st.booleans()})
)
filters = st.recursive(
    st.dictionaries(st.sampled_from(KEYS), condition, max_size=2),
    lambda inner: (
        st.dictionaries(st.sampled_from(["$and", "$or"]), st.lists(inner, max_size=3), min_size=1, max_size=1)
        | st.fixed_dictionaries({"$not": inner})
    ),
    max_leaves=4,
)


def kind(value):
    return float if type(value) is int else type(value)


def holds(name, operand, values):
    if name == "$exists":
        return bool(values) == operand
    if name in RANGES:
        return any(kind(each) is kind(operand) and RANGES[name](each, operand) for each in values)
    wanted = operand if name.endswith("in") else [operand]
    return any(kind(a) is kind(b) and a == b for a in values for b in wanted) == (name in ("$eq", "$in"))


def matches(where, metadata):
    def entry(key, test):
        if key in ("$and", "$or"):
            return (all if key == "$and" else any)(matches(each, metadata) for each in test)
        if key == "$not":
            return not matches(test, metadata)
        values = found if isinstance(found := metadata.get(key, []), list) else [found]
        return all(holds(*pair, values) for pair in (test if isinstance(test, dict) else {"$eq": test}).items())

    return all(entry(*pair) for pair in where.items())


def test_both_stores_filter_as_plain_python_does(postgres, words):
    need_pgvector()
    linguistic = postgres.new_database("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
    stores = [VectorDB(url, model=words) for url in ("v.db", linguistic)]
    for db in stores:
        db.add_documents(Document(f"note {n}", f"{n:02}", metadata=each) for n, each in enumerate(METADATA))

    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(filters)
    def check(where):
        expected = [f"{n:02}" for n, each in enumerate(METADATA) if matches(where, each)]
        assert [db.ids(where=where) for db in stores] == [expected, expected]
        first, second = ([hit.id for hit in db.search("note 3", 4, where=where)] for db in stores)
        assert first == second
        assert len(first) == min(4, len(expected))
        assert set(first) <= set(expected)

    check()


def test_nested_keys_dates_sources_and_text(store):
    store.add_documents(
        [
            Document("Red 5% kettle", "a", "one.md", {"by": {"name": "Ada"}, "on": datetime.date(2024, 3, 1)}),
            Document("red pan", "b", "two.md", {"by": [{"name": "Bo"}], "on": "2025-01-01"}),
        ]
    )
    assert store.ids(where={"by.name": "Bo"}) == ["b"]
    assert store.ids(where={"on": {"$lt": datetime.date(2024, 12, 31)}}) == ["a"]
    assert store.ids(where={"$contains": "Red 5%"}) == store.ids(source="one.md") == ["a"]
    assert store.ids(source=["two.md", "three.md"]) == ["b"]
    assert store.ids(source="one.md", where={"by.name": "Bo"}) == store.ids(source=[]) == []
    assert store.count(where={"by.name": {"$in": ["Ada", *map(str, range(20_000))]}}) == 1


@pytest.mark.parametrize(
    ("where", "cure"),
    [
        ("a = 1", "Write a dict"),
        ([], "Write a dict"),
        ({"a": [1]}, r"\$in"),
        ({"a": {"b": 1}}, r"outer\.inner"),
        ({"a": {"$gt": None}}, "number, text or date"),
        ({"a": {"$in": "abc"}}, "takes a list"),
        ({"$nor": []}, r"\$not"),
        ({"a": float("nan")}, "finite"),
        ({"$or": [{"a": n} for n in range(201)]}, r"Use \$in"),
    ],
)
def test_a_bad_filter_is_refused_even_by_an_empty_store(where, cure, words):
    with pytest.raises(UsageError, match=cure):
        VectorDB(model=words).search("x", where=where)
