// Dies in the way that its argument names. The Linux logs beside it come from this program.
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
namespace llvm {
void llvm_unreachable_internal(const char *, const char *, unsigned);
void report_fatal_error(const char *, bool);
void report_bad_alloc_error(const char *, bool);
struct InitLLVM { InitLLVM(int &, const char **&, bool); char room[512]; };
}
namespace toy {
long tripCount(long span, long step) { return span / step; }
long tileSize(long size) { assert(size > 0 && "tile size must be positive"); return size; }
long widthOf(int) { llvm::llvm_unreachable_internal("unhandled element kind", __FILE__, __LINE__); return 0; }
long layoutOf(int) { llvm::report_fatal_error("no data layout for memref<4xi32>", true); return 0; }
long reserveAll(int) { llvm::report_bad_alloc_error("Allocation failed", true); return 0; }
long useErased(int) { long *op = new long(1); delete op; return *op; }
long eraseTwice(int) { void *op = malloc(8); free(op); free(op); return 0; }
long eraseLargeTwice(int) { void *op = malloc(1 << 16); free(op); free(op); return 0; }
long firstUser(long *users) { return *users; }
long constantOf(int) { return std::optional<long>().value(); }
long hugeSplat(int) { return *new char[1L << 50]; }
long copyName(int n) { char name[8]; memset(name, 'a', 24 + n); return name[0]; }
long resolve(int depth);
long follow(int depth) { return resolve(depth + 1) + 1; }
long resolve(int depth) { return follow(depth + 1) + 1; }
struct UnrollPass {
  long runOnOperation(const std::string &what, int zero) {
    if (what == "divide") return tripCount(8, zero);
    if (what == "assert") return tileSize(zero);
    if (what == "unreachable") return widthOf(zero);
    if (what == "fatal") return layoutOf(zero);
    if (what == "reserve") return reserveAll(zero);
    if (what == "erased") return useErased(zero);
    if (what == "twice") return eraseTwice(zero);
    if (what == "twice-large") return eraseLargeTwice(zero);
    if (what == "null") return firstUser(nullptr);
    if (what == "throw") return constantOf(zero);
    if (what == "huge") return hugeSplat(zero);
    if (what == "smash") return copyName(zero);
    return resolve(zero);
  }
};
}
int main(int argc, const char **argv) {
#ifndef SAN
  llvm::InitLLVM init(argc, argv, true);
#endif
  return toy::UnrollPass().runOnOperation(argv[1], argc - 2);
}
