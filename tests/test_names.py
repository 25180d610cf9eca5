import ast
from collections import Counter

from support.workflow import ROOT


def test_no_two_public_classes_share_a_name():
    modules = (ast.parse(path.read_text()) for path in (ROOT / "src").rglob("*.py"))
    names = Counter(n.name for tree in modules for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1 and name[0] != "_"] == []
