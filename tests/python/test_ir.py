"""IR from strings: read, walked, printed and compared."""
import pickle
import unittest
from pathlib import Path

import strata
from support import attempt, forbid_warnings, mixer, run

LLVM = """\
define i32 @pick(i32 %a, i1 %flag) {
entry:
  %twice = mul i32 %a, 2
  br i1 %flag, label %yes, label %no

yes:
  ret i32 %twice

no:
  ret i32 %a
}
"""

MLIR = """\
"func.func"() ({
^bb0(%x: f32):
  %y = "arith.addf"(%x, %x) {note = "sum"} : (f32, f32) -> f32
  "func.return"(%y) : (f32) -> ()
}) {function_type = (f32) -> f32, sym_name = "double"} : () -> ()
"""


class IrTest(unittest.TestCase):
    def setUp(self):
        forbid_warnings()

    def test_llvm_ir_is_walked(self):
        program = strata.ir.read(LLVM)
        function, multiply, branch, first_return, second_return = program.walk()
        self.assertEqual((program.form, program.operations), ("llvm", [function]))
        self.assertEqual((function.name, function.symbol), ("define", "pick"))
        self.assertIsNone(function.parent)
        self.assertEqual(list(function.walk()), [multiply, branch, first_return, second_return])
        self.assertEqual((multiply.line, multiply.parent, str(multiply)),
                         (3, function, "%twice = mul i32 %a, 2"))
        entry, yes, no = function.regions[0].blocks
        self.assertEqual((entry.operations, branch.successors), ([multiply, branch], [yes, no]))
        a = entry.arguments[0]
        self.assertEqual((a.name, a.type, a.block, a.operation), ("%a", "i32", entry, None))
        self.assertEqual({use.operation for use in a.uses}, {multiply, second_return})
        self.assertEqual(first_return.operands, multiply.results)
        self.assertEqual(multiply.results[0].operation, multiply)

    def test_mlir_has_attributes(self):
        program = pickle.loads(pickle.dumps(strata.ir.read(MLIR.encode())))
        add = next(operation for operation in program.walk() if operation.name == "arith.addf")
        self.assertEqual((program.form, add.attributes), ("mlir", {"note": "sum"}))
        self.assertEqual(sorted(use.index for use in add.operands[0].uses), [0, 1])
        self.assertEqual(repr(add.results[0]), "<Value %y: f32>")

    def test_what_clang_wrote_is_printed_to_the_byte(self):
        mixer()
        text = run("clang-22 -O2 -S -emit-llvm mix.c -o -")
        program = strata.ir.read(text)
        program.verify()
        self.assertEqual(str(program), text)
        self.assertEqual(program.text(function="gain").count("define"), 1)
        self.assertNotIn("ret", strata.ir.read(LLVM).text(function="pick", slice="%twice"))
        self.assertIn("%3 = mul i32 %0, 2", strata.ir.read(LLVM).text(renumber=True))

    def test_a_diff_ignores_names_and_nothing_else(self):
        self.assertFalse(strata.ir.diff(LLVM, LLVM.replace("%twice", "%product")))
        Path("before").write_text(LLVM)
        Path("after").write_text(LLVM.replace("%a, 2", "%a, 3"))
        diff = strata.ir.read(Path("before")).diff("after", context=0)
        self.assertEqual((diff.equal, diff.added, diff.removed, diff.changed), (False, 0, 0, 1))
        self.assertEqual([(line.sign, line.text.strip()) for line in diff.hunks[0].lines],
                         [("-", "%twice = mul i32 %a, 2"), ("+", "%twice = mul i32 %a, 3")])
        self.assertEqual(str(diff), attempt("strata ir diff before after --context 0"))
        self.assertRaises(strata.Error, strata.ir.diff, LLVM, MLIR)

    def test_damage_is_a_warning_and_fails_verification(self):
        with self.assertWarnsRegex(strata.StrataWarning, "pick.ll:3.*%b"):
            program = strata.ir.read(LLVM.replace("%a, 2", "%b, 2"), name="pick.ll")
        with self.assertWarns(strata.StrataWarning), self.assertRaises(strata.BadInputError):
            program.verify()
        self.assertRaises(TypeError, strata.ir.read, None)
