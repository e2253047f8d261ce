// What the front end says about faulty programs, and where.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "brook/harness.h"
#include "syntax/files.h"

namespace freshet::brook {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// `@` marks where the one error or warning must point.
void expect_message(std::string text, const std::string& message) {
    SCOPED_TRACE(text);
    const size_t at = text.find('@');
    const int line = 1 + std::count(text.begin(), text.begin() + at, '\n');
    const size_t column = at - text.rfind('\n', at);
    std::vector<std::string> said = diagnose(text.erase(at, 1));
    std::erase_if(said,
                  [](const std::string& one) { return one.find(": note: ") != std::string::npos; });
    EXPECT_THAT(said, ElementsAre(testing::AllOf(StartsWith(fmt::format("{}:{}: ", line, column)),
                                                 HasSubstr(message))));
}

TEST(Errors, InStatements) {
    const std::pair<const char*, const char*> cases[] = {
        {"@alpha = 1;", "cannot assign to input stream 'alpha'"},
        {"@c++;", "cannot assign to constant 'c'"},
        {"@g[0][0].x = 1;", "cannot assign to gather stream 'g'"},
        {"const float k = 1; @k = 2;", "cannot assign to variable 'k'; it is declared 'const'"},
        {"@r + 1 = 2;", "it is not a variable"},
        {"r.@xx = 1;", "'xx', which repeats a component"},
        {"r = @alpah + alpah;", "undeclared name 'alpah'; did you mean 'alpha'?"},
        {"r = @sqtr(2);", "unknown function 'sqtr'; did you mean 'sqrt'?"},
        {"@flaot x = 1; r = x;", "unknown type 'flaot'; did you mean 'float'?"},
        {"@bool x; r = x;", "use 'int' or 'float'"},
        {"unsigned @long i; r = i;", "kernels have no 'long'"},
        {"r = b.@mas;", "struct 'Body' has no field 'mas'; did you mean 'mass'?"},
        {"r = r.@z;", "'float2' has no component 'z'"},
        {"r = r.@length;", "a swizzle is one to four"},
        {"r = @b;", "cannot convert 'Body' to 'float2'"},
        {"r = 1 + @b;", "expected a scalar or a vector, not 'Body'"},
        {"r = @g;", "gather stream 'g' needs an index"},
        {"r = g[@1];", "warning: 'g' has 2 dimensions, so this one index is used for each"},
        {"r = alpha@[0];", "declare it 'alpha[]' to gather from it"},
        {"r = alpha @^ 2;", "'^' needs integers, not 'float'; for a power, use pow"},
        {"r = @float4(1, 2, 3);", "'float4' has 4 components, but 3 are given"},
        {"r = @lerp(1, 2);", "too few arguments to 'lerp': lerp(a, b, t) takes 3, not 2"},
        {"twice(1, r, @3);", "too many arguments to 'twice'"},
        {"twice(1, @alpha);", "cannot assign to input stream 'alpha'"},
        {"r = @twice(1, r);", "'twice' returns no value"},
        {"r = first(@g);", "cannot pass 'g' of type 'float[][]' as 'float[]'"},
        {"r = first(@alpha);", "takes the name of a parameter of the same kind"},
        {"r = indexof(@c);", "not constant 'c'"},
        {"push(@r);", "push needs the name of a 'vout' parameter"},
        {"@syncGroup();", "'syncGroup' needs groups"},
        {"float x, @x;", "'x' is already declared"},
        {"float @alpha;", "'alpha' is already declared"},
        {"float t[@c]; r = t[0];", "an array's size must be an integer constant"},
        {"float t[300][@300];", "at most 65536 scalars"},
        {"float t[2] = {1, 2, @3};", "too many values for 'float[2]'"},
        {"float t[2], u[2]; @t = u;", "cannot assign to a whole array"},
        {"float @*p; r = p;", "no pointers"},
        {"float @s<4>;", "cannot be declared in a kernel"},
        {"@static float s;", "cannot be 'static'"},
        {"@break;", "'break' is outside any loop"},
        {"switch (1) { case 1: @continue; }", "'continue' is outside any loop"},
        {"switch (1) { case 1: @case 2 - 1: break; }", "already has that case"},
        {"switch (@alpha) {}", "expected an integer, not 'float'"},
        {"return @1;", "returns void"},
        {"@goto end;", "no 'goto'"},
        {"r = @1.5q;", "invalid number '1.5q'"},
        {"r = 1@\nr = 2;", "expected ';'"},
        {"r = (1 + 2@;", "expected ')' before ';'"},
        {"if (alpha > @) { r = 1; } else { r = 2; }", "expected an expression before ')'"},
        {"for (int i = @; i < 2; i++) r += i;", "expected an expression before ';'"},
        {"r = 1 @/ 2;", "warning: integer division: 1 / 2 is 0"},
        {"float4 w = @r;", "warning: widening 'float2' to 'float4'"},
        {"float t[2]; r = t[@2];", "warning: index 2 is outside 'float[2]'"},
    };
    for (const auto& [body, message] : cases) {
        expect_message(fmt::format("typedef struct tag {{ float mass; }} Body;\n"
                                   "kernel void twice(float x<>, out float2 y<>) {{ y = 2 * x; }}\n"
                                   "kernel float first(float t[]) {{ return t[0]; }}\n"
                                   "kernel void k(float alpha<>, int c, float g[][], Body b<>, "
                                   "out float2 r<>) {{\n{}\n}}",
                                   body),
                       message);
    }
}

TEST(Errors, InDeclarations) {
    const std::pair<const char*, const char*> cases[] = {
        {"kernel void k(out float @r) { r = 1; }", "write 'r<>'"},
        {"kernel void k(float @*p, out float r<>) { r = p; }", "no pointers"},
        {"kernel void k(@Flaot a<>, out float r<>) { r = a; }", "did you mean 'float'?"},
        {"kernel @Thing k(float a) { return a; }", "unknown type 'Thing'"},
        {"kernel @k(out float r<>) { r = 1; }", "needs a return type"},
        {"kernel void @k(float a<>) {}", "warning: kernel 'k' has no output"},
        {"kernel void k(iter float @i, out float r<>) { r = i; }", "write 'i<>'"},
        {"kernel void k(float g[][][], out float r<>) { r = @g[0][0]; }", "'g' needs 1 more index"},
        {"kernel void k(iter int @i<>, out float r<>) {}", "must be a float"},
        {"kernel void k(float a<>, reduce float @s<>) {}", "belongs in a reduction"},
        {"reduce void @k(reduce float s<>) {}", "one input stream and one 'reduce'"},
        {"reduce void k(float a<>, reduce float s, out float @r<>) {}", "cannot have output"},
        {"reduce void k(float2 a<>, reduce float @s) {}", "must have the type of"},
        {"reduce void k(int a<>, reduce int s) { s = @instance(); }", "has no position"},
        {"struct Node { float* next; };\nkernel void k(@Node n<>, out float r<>) { r = n.x; }",
         "cannot use the type 'Node' (<input>:1: kernels have no pointers"},
        {"kernel void k(out float r<>) {}\nkernel void @k(out float r<>) {}", "is defined twice"},
        {"kernel void k(out float r<>);\nkernel void @k(out int r<>) {}", "does not match"},
        {"kernel float f();\nkernel void k(out float r<>) { r = @f(); }", "must be defined"},
        {"kernel float f();\nkernel float g() { return @f(); }\nkernel float f() { return g(); }",
         "kernel 'f' calls itself"},
        {"kernel float f() { @return; }", "must return a 'float'"},
        {"kernel float @f(float a) { if (a) return 1; }", "warning: kernel 'f' can reach its end"},
        {"kernel float f() { return @q; }\nkernel void k(out float r<>) { r = f() + f(); }", "'q'"},
        {"Attribute[GroupSize(4, @2, 1)] kernel void k(out float r[]) {}", "along x only"},
        {"kernel void k(out float r<>) { if (r) { r = 1;@", "expected '}' at the end of the file"},
        {"kernel void k(out float r<>) { r = 1;@\nkernel void j(out float r<>) {}", "expected '}'"},
    };
    for (const auto& [text, message] : cases) expect_message(text, message);
}

TEST(Errors, SeveralComeInOneRun) {
    EXPECT_THAT(diagnose("kernel void j(out float r<>) {\nr = ;\nr = x;\n}\nint main() {}\n"
                         "kernel void k(float a<>, out float r<>) {\nr = 1\na = 2;\n}"),
                ElementsAre(StartsWith("2:5:"), StartsWith("3:5:"), StartsWith("7:6:"),
                            StartsWith("8:1:")));
}

TEST(Errors, ColumnsAreThoseOfTheOriginalFile) {
    const std::string path = testing::TempDir() + "freshet \"columns\".br";
    syntax::write_file(path, "\r\n\tr   =  /* note */ TWICE(r)  +  one + BAD * 2;\r\n");
    const std::string text = fmt::format(
        "kernel void k(out float r<>) {{\n# 2 \"{}freshet \\\"columns\\\".br\"\n r = ((r) + (r)) + "
        "one + two * 2;\n}}",
        testing::TempDir());
    EXPECT_THAT(diagnose(text),
                ElementsAre(StartsWith("2:33: error: use of undeclared name 'one'"),
                            StartsWith("2:39: error: use of undeclared name 'two'")));
    std::remove(path.c_str());
}

std::string repeated(std::string_view piece, int count) {
    std::string text;
    while (count-- > 0) text += piece;
    return text;
}

TEST(Limits, DeepNestingIsOneError) {
    for (const char* piece : {"(", "{", "- ", "r + ", "r = ", "if (r) ", "r ? r : ", "sin(",
                              "indexof ", "(int)", "struct {"}) {
        EXPECT_THAT(diagnose("kernel void k(out float r<>) {" + repeated(piece, 50000) + "r; }"),
                    ElementsAre(HasSubstr("nested more than 1000 deep")))
            << piece;
    }
    EXPECT_EQ(run("kernel void k(out int r<>) { r = " + repeated("1 + ", 900) + "0; }")["r"],
              Numbers({900}));
}

TEST(Limits, InliningIsBoundedInSizeAndDepth) {
    const auto chain = [](int count, int calls) {
        std::string text = "kernel float f0(float x) { return x * x; }\n";
        for (int i = 1; i < count; ++i) {
            text += fmt::format("kernel float f{}(float x) {{ return {}x; }}\n", i,
                                repeated(fmt::format("f{}(x) + ", i - 1), calls));
        }
        return text;
    };
    EXPECT_THAT(diagnose(chain(100, 2)), ElementsAre(HasSubstr("more than 1000000 operations")));
    EXPECT_THAT(diagnose(chain(5000, 1)), ElementsAre(HasSubstr("more than 2000 deep")));
    EXPECT_THAT(diagnose("kernel float f() { float t[40000]; return t[0]; }\n"
                         "kernel void k(out float r<>) { r = f() + f(); }"),
                ElementsAre(HasSubstr("more than 65536 scalars")));
}

TEST(Limits, StructsAreBounded) {
    std::string text = "struct S0 { float x; };\n";
    for (int i = 1; i < 12; ++i) text += fmt::format("struct S{} {{ S{} a, b; }};\n", i, i - 1);
    EXPECT_THAT(diagnose(text + "kernel void k(out S11 r<>) {}"),
                ElementsAre(HasSubstr("at most 1024 scalars")));
}

}  // namespace
}  // namespace freshet::brook
