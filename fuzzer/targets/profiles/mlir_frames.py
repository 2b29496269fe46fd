"""The roles of LLVM and MLIR functions in a stack trace. Each pattern matches from the start of a short name."""

import re

LLVM_LIBRARY = "libLLVM"
SIGNAL_HANDLER = re.compile(r"llvm::sys::(PrintStackTrace|RunSignalHandlers|CleanupOnSignal)|SignalHandler$|_sigtramp$")
FATAL_ERROR_FUNCTION = "llvm::report_fatal_error"
# Code in which many bugs crash, because their caller passed a null value, a wrong type or a zero.
SHARED_FUNCTION = re.compile(
    r"""(llvm|std|__gnu_cxx)::|operator\b|(mem(cpy|move|set|cmp)|strlen)$|XXH3_|ParametricStorageUniquer::
    |mlir::(detail|impl|OpTrait|op_definition_impl|function_interface_impl|matchers)::
    |mlir::(Operation|OperationName|OperationState|Op|OpState|OpOperand|OpResult|OpFoldResult|Value|Type|Attribute
        |Block|BlockArgument|Region|Location|NamedAttr\w+|\w*Range|\w*Builder|\w*Rewriter(Base)?|IRMapping|IROperand
        |IRObjectWithUseList|\w*Iterator|Affine\w*Expr|AffineMap|IntegerSet|SymbolTable\w*|StorageUniquer|MLIRContext
        |\w*Diagnostic\w*|Dominance\w+|DataLayout|\w*TypeConverter|\w+Type|\w+Attr|\w+Interface|\w+Loc)::
    |mlir::(get\w+OrSelf|getConstant(AP)?IntValues?|getAsOpFoldResult|getValueOrCreate\w+|getType|matchPattern|is[A-Z]\w+
        |would\w+|hasEffect|emit(Error|Warning)|getAffine\w+Expr|getDefault\w+|[cC]ast|dyn_cast|isa)$
    |mlir::[\w:]+Op(Adaptor|GenericAdaptor\w*)?::(create|build|inferReturnTypes|get(ODS\w+|FunctionType|Body|Type))$
    |mlir::[\w:]+(Type|Attr)::get\w*$
    """,
    re.X,
)
# Shared code that never calls back into its caller, so that every frame above it is shared too.
SHARED_LEAF_FUNCTION = re.compile(r"mlir::(Builder::get|\w+(Type|Attr)::)")
# A free function or a getter. It has many callers, any of which may pass it an invalid value.
UTILITY_FUNCTION = re.compile(r"(mlir::)?\w+$|.*::(get|is|has|to|as)[A-Z]\w*$")
OP_BUILDER_METHODS = ("create", "build")
# The caller of a pass, a pattern or a fold hook. The frames below it show only how the bug was reached.
DRIVER_FUNCTION = re.compile(
    r"""mlir::(detail::OpToOpPassAdaptor::|PassManager::|PatternApplicator::|Operation::fold|OperationFolder::
        |OpBuilder::tryFold|ConversionPattern::|Op(Interface)?(Conversion|Rewrite)Pattern|Convert\w+ToLLVMPattern::matchAnd
        |detail::OpOrInterfaceRewritePatternBase::|apply\w+(Greedily|Conversion)|MlirOptMain|verify$|parseSourceFile)
    |\w+Main$|\w*PatternRewriteDriver::|(mlir::)?Operation(Legalizer|Converter|Verifier)::""",
    re.X,
)
# The entry point of one pass, pattern or hook.
ENTRY_POINT = re.compile(r".*::(runOnOperation|matchAndRewrite|rewrite|fold|canonicalize|verify\w*|parse|print)$")
PATTERN_METHOD_SUFFIX = "::matchAndRewrite"
# All patterns of a conversion share its type converter, so a bug in the converter belongs to no pattern.
TYPE_CONVERSION = re.compile(r"mlir::TypeConverter::convertType")
PASS_MANAGER = re.compile(r"mlir::(detail::OpToOpPassAdaptor|PassManager)::")
PATTERN_APPLICATOR = re.compile(r"mlir::PatternApplicator::")
VERIFIER_OR_PRINTER = re.compile(
    r"mlir::(verify$|AsmPrinter::|AsmState::|Operation::print)|Operation(Verifier|Printer)::"
)
PRINTER_ENTRY_POINT = "mlir::Operation::print"
CONSTANT_PRINTER = re.compile(r"mlir::AsmPrinter::Impl::printDense")


def strip_namespace(name: str) -> str:
    return name.removeprefix("mlir::")
