// The rewriting of host text, without a preprocessor or a compiler.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "host/declarators.h"
#include "host/habits.h"

namespace freshet::host {
namespace {

using testing::HasSubstr;

/// The text with a space between each two words, or else the messages.
std::string rewrite(const std::string& source, std::string* exact = nullptr) {
    const Text text(source, "x.br");
    syntax::Edits edits;
    syntax::Diagnostics diagnostics;
    rewrite_declarators(text, text.begin(), text.end(), {}, edits, diagnostics);
    rewrite_habits(text, text.begin(), text.end(), edits, diagnostics);
    const std::string result = edits.apply(source);
    if (exact) *exact = result;
    const Text words(result, "x.cpp");
    return diagnostics.has_errors() ? diagnostics.render() : join_words(words.begin(), words.end());
}

TEST(HostText, CppThatResemblesAStreamIsLeftAlone) {
    for (const std::string source : {
             "int c = a, d = b < a, e = a > b;",
             "x = a * b < c >= d;",
             "f(a, b < c, d > (e));",
             "f(g(*p) < 1 >= 2);",
             "a = 1, b = c < d >= e;",
             "template class Box<int>;",
             "BEGIN_NAMESPACE template <class T> using U = A<B<T>, C<T>, D>;",
             "template int twice<int>(int);",
             "template <> float limit<float> = 1;",
             "template <class T> constexpr bool is_big<T*> = true;",
             "template <class T> const int rank<T[]> = 1;",
             "struct D : public A<int>, B<float>, C<> {};",
             "void f(const vector<int>, const less<>&, unsigned n = 3);",
             "std::map<int, vector<int>> m, n;",
             "auto p = new vector<int>;",
             "using V = typename list<T>::type;",
             "int n = size<A, B<C>, D>(), m;",
             "int x = 017, y = 0.89, z = 089.5, w = 0x89;",
             "CHECK(a) int b; { }",
             "TEST(a, b) { x = a + b; }",
             "void f() { if (c) g(); else each(i, n) { x += i; } each(j) { j++; } }",
             "void f(Tag, tag) { Tag *p = (Tag *)g(sizeof(tag), (tag)1); tag t = -tag(2); }",
             "void f(Tag, size_t) { map<int, Tag, C> m; x = va_arg(list, size_t); }",
             "void f(int) { x = va_arg(list, int); }",
         }) {
        std::string result;
        rewrite(source, &result);
        EXPECT_EQ(result, source);
    }
}

TEST(HostText, ParametersBecomeHandles) {
    EXPECT_EQ(rewrite("void f(int n, float s<4, 3>, Body (**p)<>, iter float2 i<>);"),
              "void f ( int n , :: brook :: stream s , :: brook :: stream ( * * p ) , "
              ":: brook :: iter i ) ;");
}

TEST(HostText, OldFunctionsAreMended) {
    EXPECT_EQ(rewrite("main(c, v) char **v; { return; }"),
              "int main ( int c , char * * v ) { return 0 ; }");
    EXPECT_EQ(rewrite("larger(a, b) { return a > b ? a : b; }"),
              "larger ( int a , int b ) { return a > b ? a : b ; }");
    EXPECT_EQ(rewrite("static void show(n, unused) { print(n); }"),
              "static void show ( int n , int unused ) { print ( n ) ; }");
    EXPECT_EQ(rewrite("int f() { g(); }"), "int f ( ) { g ( ) ; return 0 ; }");
    EXPECT_EQ(rewrite("auto int i; auto j = i;"), "int i ; auto j = i ;");
    EXPECT_EQ(rewrite("long n = 0179L;"), "long n = 017L ;");
}

TEST(HostText, BadDeclaratorsAreNamed) {
    EXPECT_THAT(rewrite("float s<4>[2];"), HasSubstr("1:7: error: stream 's' cannot be an array"));
    EXPECT_THAT(rewrite("float s<1, 2, 3, 4, 5>;"), HasSubstr("more than 4 extents"));
    EXPECT_THAT(rewrite("iter float i<4>;"), HasSubstr("needs bounds"));
    EXPECT_THAT(rewrite("iter int i<4> = iter(0, 1);"), HasSubstr("its type is float"));
    EXPECT_THAT(rewrite("long s<4>;"), HasSubstr("cannot hold 'long'"));
}

TEST(HostText, AnyJumbleKeepsItsLines) {
    const char* const words[] = {
        "float",  "iter", "s",    "a",        "<",         ">",        ">=",  "(",
        ")",      "*",    ",",    ";",        "=",         "{",        "}",   "[",
        "]",      "4",    "main", "struct",   "static",    "\n",       "int", "out",
        "return", "void", "<>",   "unsigned", "\n#if a\n", "\n#else\n"};
    std::mt19937 random(1);
    for (int trial = 0; trial < 20000; trial++) {
        std::string source;
        for (size_t n = random() % 14; n > 0; n--) {
            source.append(words[random() % std::size(words)]).append(" ");
        }
        std::string result;
        rewrite(source, &result);
        ASSERT_EQ(std::count(result.begin(), result.end(), '\n'),
                  std::count(source.begin(), source.end(), '\n'))
            << source;
    }
}

}  // namespace
}  // namespace freshet::host
