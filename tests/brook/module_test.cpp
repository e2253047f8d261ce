// What the front end finds among host code, and the shape of the IR that it gives.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "brook/builtins.h"
#include "brook/harness.h"
#include "ir/passes.h"
#include "syntax/files.h"

namespace freshet::brook {
namespace {

template <typename Named>
std::vector<std::string> names_in(const std::vector<Named>& list) {
    std::vector<std::string> names;
    names.reserve(list.size());
    for (const Named& named : list) names.push_back(named.name);
    return names;
}

TEST(Module, FindsKernelsAndTypesAmongHostCode) {
    const Module module = compile(R"br(
# 1 "/usr/include/library" 1 3
namespace library { typedef float Hidden; template <class T> T reduce(T out); }
extern "C" { typedef unsigned char Byte; }
# 10 "a b.br" 2
struct kernel { kernel(int); }; const kernel object(1); void reduce(int out);
typedef struct { char* name; } Label;
typedef Byte Level;
const char* text = "kernel void quoted(out float r<>) {";
extern "C" { namespace mine { kernel void first(Level a<>, out float r<>); } }
int main() { kernel local(2); int reduce = 1, out = reduce < 2; return out; }
void kernel second(float k[2 + 1], float g[rows()][4], out float out<>)
{
}
static kernel float third(void) { return 1; }
reduce void fourth(reduce unsigned int sum, uint a<>) { sum += a; }
)br");
    EXPECT_THAT(names_in(module.types), testing::ElementsAre("Byte", "Level"));
    ASSERT_THAT(names_in(module.kernels),
                testing::ElementsAre("first", "second", "third", "fourth"));
    const KernelDeclaration& prototype = module.kernels[0];
    EXPECT_FALSE(prototype.is_definition || prototype.ir);
    EXPECT_EQ(prototype.parameters[0].type_name, "Level");
    EXPECT_EQ(prototype.parameters[0].type.base, Base::UChar);
    const KernelDeclaration& second = module.kernels[1];
    EXPECT_EQ(fmt::format("{}:{}-{}", second.file, second.first_line, second.last_line),
              "a b.br:16-18");
    EXPECT_THAT(second.parameters[0].sizes, testing::ElementsAre(3));
    EXPECT_TRUE(second.parameters[1].sizes.empty());
    EXPECT_EQ(second.ir->params[1].rank, 2U);
    EXPECT_TRUE(module.kernels[2].returns_value && !module.kernels[2].ir);
    EXPECT_TRUE(module.kernels[3].is_reduction);
    EXPECT_EQ(module.kernels[3].parameters[0].type_name, "uint");
}

TEST(Module, PlainLoopsNeedNoFlags) {
    const ir::Kernel kernel = *compile(
                                   "kernel void k(float a<>, out float r<>) {\n"
                                   "for (r = 0; r < a; r++) { if (r * r > a) break; r += 2; } }")
                                   .kernels[0]
                                   .ir;
    EXPECT_FALSE(kernel.has(ir::Op::If));
    for (const ir::Inst& inst : kernel.code)
        EXPECT_FALSE(inst.op == ir::Op::LocalLoad && inst.type == ir::Type::Bool);
}

TEST(Module, AnOutputWrittenOnEveryPathIsNeverRead) {
    for (const char* body : {"if (a < 0) { r = 0; return; } r = a;", "set(a, r);",
                             "if (a) r = 1; else if (a > 1) r = 2; else r = 3;"}) {
        const Module module =
            compile(fmt::format("kernel void set(float a<>, out float r<>) {{ r = a; }}\n"
                                "kernel void k(float a<>, out float r<>) {{ {} }}",
                                body));
        EXPECT_EQ(ir::optimise(*module.kernels[1].ir)[0].slots.size(), 2U) << body;
    }
}

TEST(Module, TheManualListsEveryBuiltin) {
    std::string table;
    for (const Builtin& builtin : builtins())
        table +=
            fmt::format("| `{}({})` | {} |\n", builtin.name, builtin.parameters, builtin.meaning);
    const std::string manual = syntax::read_file(FRESHET_SOURCE_DIR "/docs/language.md");
    EXPECT_TRUE(manual.find(table) != std::string::npos) << "docs/language.md should hold:\n"
                                                         << table;
}

}  // namespace
}  // namespace freshet::brook
