"""Large programs in several dialects, each with one known failure trigger."""

import random
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ProgramTemplate:
    """In a template, `$r` is the result, `$a` and `$b` are earlier values, `$n` is a number and `$f` is a function."""

    tool: str
    flags: str
    trigger_ops: tuple[str, ...]  # Spread over one function. The last defines `$r`.
    filler_ops: tuple[str, ...]
    call: str = ""
    function: str = "func.func @$f(%x: i32) -> i32 {"
    terminator: str = "return $a : i32"
    prologue: str = ""
    epilogue: str = ""

    def generate_program(self, function_count: int, length: int, seed: int = 0) -> str:
        """Generate a program with `length` filler ops per function. Each function calls only the one before it.

        The last function is `f0`.
        """
        rng = random.Random(seed)
        lines, trigger_function = [f"// RUN: {self.tool} %s {self.flags}", self.prologue], rng.randrange(function_count)
        for number in reversed(range(function_count)):
            templates = rng.choices(self.filler_ops, k=length)
            if self.call and number + 1 < function_count:
                templates[rng.randrange(length)] = self.call.replace("$f", f"f{number + 1}")
            if number == trigger_function:
                indices = sorted(rng.sample(range(length), len(self.trigger_ops)))
                for index, line in zip(reversed(indices), reversed(self.trigger_ops), strict=True):
                    templates.insert(index, line)
            lines.append(self.function.replace("$f", f"f{number}"))
            values = ["%x"]
            for position, template in enumerate([*templates, self.terminator]):
                line = template.replace("$a", values[-1]).replace("$b", rng.choice(values[-8:]))
                lines.append("  " + line.replace("$r", f"%v{position}").replace("$n", str(rng.randrange(2, 999))))
                if "$r =" in template:
                    values.append(f"%v{position}")
            lines.append("}")
        return "\n".join([*lines, self.epilogue, ""])


def _create_binary_ops(*names: str, type: str = "i32") -> tuple[str, ...]:
    return tuple(f"$r = {name} $a, $b : {type}" for name in names)


_ARITH = (
    *_create_binary_ops("arith.addi", "arith.addi", "arith.addi"),
    "$r_k = arith.constant $n : i32\n  $r = arith.xori $a, $r_k : i32",
    "$r_c = arith.cmpi slt, $a, $b : i32\n  $r = scf.if $r_c -> i32 {\n    $r_s = arith.addi $a, %x : i32\n"
    "    scf.yield $r_s : i32\n  } else {\n    scf.yield $a : i32\n  }",
)

STANDARD = ProgramTemplate(
    "mlir-opt-22",
    "--canonicalize",
    ("%z = arith.constant 0 : i0", "%f = arith.uitofp %z : i0 to f32", "$r = arith.fptosi %f : f32 to i32"),
    _ARITH,
    "$r = func.call @$f($a) : (i32) -> i32",
)

TEMPLATES = {
    "spirv": ProgramTemplate(
        "mlir-opt-22",
        "--canonicalize",
        ("%z = spirv.Constant 0 : i32", "%m = spirv.UMod $a, %z : i32", "$r = spirv.UMod %m, %z : i32"),
        (
            *_create_binary_ops("spirv.IAdd", "spirv.IMul", "spirv.BitwiseXor"),
            "$r_k = spirv.Constant $n : i32\n  $r = spirv.IAdd $a, $r_k : i32",
            '$r_p = spirv.Variable : !spirv.ptr<i32, Function>\n  spirv.Store "Function" $r_p, $a : i32\n'
            '  $r = spirv.Load "Function" $r_p : i32',
        ),
        "$r = spirv.FunctionCall @$f($a) : (i32) -> i32",
        'spirv.func @$f(%x: i32) -> i32 "None" {',
        "spirv.ReturnValue $a : i32",
        "spirv.module Logical GLSL450 {",
        "}",
    ),
    "gpu": ProgramTemplate(
        "mlir-opt-22",
        "--canonicalize",
        (*STANDARD.trigger_ops[:2], 'gpu.printf "%f", %f : f32'),
        (
            "$r = gpu.all_reduce add $a uniform {} : (i32) -> i32",
            "$r = gpu.subgroup_reduce maxsi $a : (i32) -> i32",
            "$r_t = gpu.thread_id x\n  memref.store $a, %m[$r_t] : memref<64xi32>",
            "gpu.barrier",
            *_ARITH[2:],
        ),
        function="gpu.func @$f(%x: i32, %m: memref<64xi32>) kernel {",
        terminator="gpu.return",
        prologue="module attributes {gpu.container_module} {\ngpu.module @kernels {",
        epilogue="}\n}",
    ),
    "llvm": ProgramTemplate(
        "mlir-opt-22",
        "--mem2reg",
        ("%p = llvm.alloca %x x !llvm.x86_amx : (i32) -> !llvm.ptr", "$r = llvm.load %p : !llvm.ptr -> i32"),
        (
            *_create_binary_ops("llvm.add", "llvm.mul", "llvm.xor", "llvm.sub"),
            "$r_k = llvm.mlir.constant($n : i32) : i32\n  $r = llvm.add $a, $r_k : i32",
        ),
        "$r = llvm.call @$f($a) : (i32) -> i32",
        "llvm.func @$f(%x: i32) -> i32 {",
        '%c = llvm.icmp "slt" $a, $b : i32\n  llvm.cond_br %c, ^more, ^end($b : i32)\n'
        "^more:\n  llvm.br ^end($a : i32)\n^end(%e: i32):\n  llvm.return %e : i32",
    ),
    "iree": ProgramTemplate(
        "iree-opt",
        "--canonicalize",
        (
            "%k = flow.tensor.constant dense<> : tensor<0xi32>",
            "%i = arith.constant 0 : index",
            "$r = flow.tensor.load %k[%i] : tensor<0xi32>",
        ),
        (
            "$r = util.optimization_barrier $a : i32",
            "$r_t = flow.tensor.splat $a : tensor<i32>\n  $r = flow.tensor.load $r_t : tensor<i32>",
            "util.global.store $a, @state : i32",
            *_ARITH[2:4],
        ),
        "$r = util.call @$f($a) : (i32) -> i32",
        "util.func public @$f(%x: i32) -> i32 {",
        "util.return $a : i32",
        "util.global private mutable @state : i32",
    ),
    "heir": ProgramTemplate(
        "heir-opt",
        "--canonicalize",
        (
            "%k = mod_arith.constant 3 : !none",
            "%m = mod_arith.mul %k, %k : !none",
            "%s = secret.conceal %m : !none -> !secret.secret<!none>\n"
            "  $r = func.call @sink(%s) : (!secret.secret<!none>) -> !z",
        ),
        (
            *_create_binary_ops("mod_arith.add", "mod_arith.mul", "mod_arith.sub", type="!z"),
            "$r_s = secret.conceal $a : !z -> !secret.secret<!z>\n"
            "  $r_g = secret.generic($r_s : !secret.secret<!z>) {\n  ^body($r_p: !z):\n"
            "    $r_q = mod_arith.add $r_p, $b : !z\n    secret.yield $r_q : !z\n  } -> !secret.secret<!z>\n"
            "  $r = secret.reveal $r_g : !secret.secret<!z> -> !z",
        ),
        "$r = func.call @$f($a) : (!z) -> !z",
        "func.func @$f(%x: !z) -> !z {",
        "return $a : !z",
        "!z = !mod_arith.int<65537 : i32>\n!none = !mod_arith.int<0 : i32>\n"
        "func.func private @sink(!secret.secret<!none>) -> !z",
    ),
    "wrong-result": replace(
        STANDARD,
        trigger_ops=(
            "%least = index.constant -9223372036854775808",
            "%by = index.constant 1024",
            "%q = index.ceildivs %least, %by",
            "%w = index.casts %q : index to i64\n  %f = arith.sitofp %w : i64 to f32",
            "%bits = arith.bitcast %f : f32 to i32\n  $r = arith.addi $a, %bits : i32",
        ),
        filler_ops=(
            "$r_k = arith.constant $n : i32\n  $r = arith.xori $a, $r_k : i32",
            "$r_k = arith.constant $n : i32\n  $r = arith.addi $a, $r_k : i32",
            "$r_k = arith.constant 3 : i32\n  $r = arith.muli $a, $r_k : i32",
            "$r = affine.for $r_i = 0 to 3 iter_args($r_s = $a) -> i32 {\n    $r_k = arith.constant $n : i32\n"
            "    $r_t = arith.addi $r_s, $r_k : i32\n"
            "    affine.yield $r_t : i32\n  }",
        ),
        epilogue="func.func @main() -> i32 {\n  %x = arith.constant 5 : i32\n"
        "  %r = func.call @f0(%x) : (i32) -> i32\n  return %r : i32\n}",
    ),
    "hang": replace(
        STANDARD,
        trigger_ops=(
            "%three = arith.constant 3 : i32\n  %never = arith.cmpi ne, %three, %three : i32",
            "cf.cond_br %never, ^test($a : i32), ^done\n^test(%n: i32):\n  %more = arith.cmpi ult, %n, %x : i32\n"
            "  cf.cond_br %more, ^bump, ^done\n^bump:\n  %m = arith.addi %n, %three : i32\n"
            "  cf.br ^test(%m : i32)\n^done:",
        ),
    ),
}


def generate_model(megabytes: int, resource: bool, count: int = 25) -> str:
    """Generate a model that is mostly weights, as hexadecimal `dense` constants or as `dense_resource` blobs."""
    elements = (megabytes << 20) // count // 8
    type, rng = f"tensor<{elements}xi32>", random.Random(0)
    blobs = [rng.randbytes(4 * elements).hex().upper() for _ in range(count)]
    lines = [STANDARD.generate_program(4, 40), f"func.func @model(%y0: {type}) -> {type} {{"]
    for number, blob in enumerate(blobs):
        value = f"dense_resource<w{number}>" if resource else f'dense<"0x{blob}">'
        lines.append(f"  %w{number} = arith.constant {value} : {type}")
        lines.append(f"  %y{number + 1} = arith.maxsi %y{number}, %w{number} : {type}")
    lines.append(f"  return %y{count} : {type}\n}}")
    if resource:
        entries = ",\n".join(f'  w{number}: "0x04000000{blob}"' for number, blob in enumerate(blobs))
        lines.append(f"{{-# dialect_resources: {{ builtin: {{\n{entries}\n}} }} #-}}")
    return "\n".join([*lines, ""])
