#include <gtest/gtest.h>

#include <random>

#include "syntax/diagnostics.h"
#include "syntax/edits.h"
#include "syntax/files.h"
#include "syntax/lexer.h"
#include "syntax/working_folder.h"

namespace freshet::syntax {
namespace {

namespace fs = std::filesystem;

/// The tokens with `|` between them; `?` follows one that is unterminated.
std::string split(std::string_view text) {
    std::string joined;
    for (const Token& token : tokenize(text)) {
        if (token.is(TokenKind::End)) break;
        joined += (joined.empty() ? "" : "|") + std::string(token.text(text));
        if (token.unterminated) joined += '?';
    }
    return joined;
}

TEST(Lexer, AViewOfNothingHasOnlyItsEnd) {
    const std::vector<Token> tokens = tokenize(std::string_view());
    ASSERT_EQ(tokens.size(), 1);
    EXPECT_TRUE(tokens[0].is(TokenKind::End));
}

TEST(Lexer, TakesTheLongestPunctuator) {
    EXPECT_EQ(split("k<<<a>>>=b->*c...d<=>e::f##g"),
              "k|<<|<|a|>>|>=|b|->*|c|...|d|<=>|e|::|f|##|g");
}

TEST(Lexer, ReadsPreprocessingNumbers) {
    EXPECT_EQ(split("1'000'000+0x1p-3f-.5e+2 1..2 1,'a'"),
              "1'000'000|+|0x1p-3f|-|.5e+2|1..2|1|,|'a'");
}

TEST(Lexer, ReadsLiteralsWithPrefixesAndEscapes) {
    EXPECT_EQ(split(R"(u8"a\"b" L'\'' "\\" x"y" '"')"), R"(u8"a\"b"|L'\''|"\\"|x|"y"|'"')");
    EXPECT_EQ(split("R\"x(a)\" /*\n)x\" b LR\"()\""), "R\"x(a)\" /*\n)x\"|b|LR\"()\"");
}

TEST(Lexer, SkipsCommentsAndTheByteOrderMark) {
    EXPECT_EQ(split("\xEF\xBB\xBF"
                    "a/***/b// c \\\r\n d\r\ne/*/ */f"),
              "a|b|e|f");
}

TEST(Lexer, JoinsSplicedTokens) {
    const std::string text = "cu\\\r\nda +\\\n= x\\\n y";
    const std::vector<Token> tokens = tokenize(text);
    ASSERT_EQ(tokens.size(), 5U);
    EXPECT_EQ(without_splices(tokens[0].text(text)), "cuda");
    EXPECT_EQ(without_splices(tokens[1].text(text)), "+=");
    EXPECT_TRUE(tokens[0].spliced && tokens[1].spliced);
    EXPECT_FALSE(tokens[2].spliced || tokens[3].first_on_line);
}

TEST(Lexer, KnowsHeaderNamesOnlyWhereTheyCanStand) {
    EXPECT_EQ(split("#include <a//b.h>\n#if __has_include(<c.h>) && d<e.f>g"),
              "#|include|<a//b.h>|#|if|__has_include|(|<c.h>|)|&&|d|<|e|.|f|>|g");
    EXPECT_EQ(split("#include \"dir\\\"\nx"), "#|include|\"dir\\\"|x");
}

TEST(Lexer, MarksDirectivesToTheEndOfTheirLogicalLine) {
    std::string flags;
    for (const Token& token : tokenize("a # b\n /**/ # c \\\n d /*\n*/ e\nf")) {
        flags += token.starts_directive() ? '#' : token.in_directive ? 'd' : '.';
    }
    EXPECT_EQ(flags, "...#ddd..");
}

TEST(Lexer, GoesOnAfterWhatIsUnterminated) {
    EXPECT_EQ(split("don't\r\nx \"y\nz /* w"), "don|'t?|x|\"y?|z|/* w?");
    EXPECT_EQ(split("R\"(a\nb"), "R\"(a\nb?");
}

TEST(Lexer, CoversRandomBytesInOrder) {
    constexpr std::string_view kAlphabet = "aR1.'\"\\\n\r /*#<>()e+\xff";
    std::mt19937 random(1);
    for (int round = 0; round < 3000; ++round) {
        std::vector<char> bytes(random() % 24);  // No terminator hides a read past the end.
        for (char& byte : bytes) byte = kAlphabet[random() % kAlphabet.size()];
        std::uint32_t end = 0;
        for (const Token& token : tokenize({bytes.data(), bytes.size()})) {
            ASSERT_GE(token.offset, end) << round;
            ASSERT_EQ(token.length == 0, token.is(TokenKind::End)) << round;
            end = token.end();
        }
        ASSERT_EQ(end, bytes.size()) << round;
    }
}

TEST(Edits, ApplyInOrderOfOffsetWithInsertionsFirst) {
    Edits edits;
    edits.replace(4, 1, "dropped");
    edits.replace(3, 2, "DE");
    edits.insert(3, "(");
    edits.insert(3, "[");
    edits.insert(5, "]");
    edits.erase(0, 1);
    EXPECT_EQ(edits.apply("abcdef"), "bc([DE]f");
}

TEST(Diagnostics, QuoteTheLineWithACaretUnderWideCharacters) {
    const SourceFile file("a.br", "\xEF\xBB\xBFone\r\n\t\xC3\xA9 = src;\r\n");
    Diagnostics diagnostics;
    diagnostics.report(Severity::Error, file, file.text().find("src"), 3, "bad");
    EXPECT_EQ(diagnostics.render(), "a.br:2:7: error: bad\n\t\xC3\xA9 = src;\n\t    ^~~\n");
    EXPECT_EQ(file.position(3).column, 1U);
}

TEST(Diagnostics, TrimLongLinesAroundTheColumn) {
    const SourceFile file("a", std::string(5000, 'x') + "HERE" + std::string(5000, 'y'));
    Diagnostics diagnostics;
    diagnostics.report(Severity::Warning, file, 5000, 4, "long");
    const Diagnostic& shown = diagnostics.all().at(0);
    EXPECT_LT(shown.excerpt.size(), 200U);
    EXPECT_EQ(shown.excerpt.find("HERE"), shown.marker.find("^~~~"));
}

TEST(Diagnostics, DropRepeatsWithTheirNotesAndStopAtTheCap) {
    Diagnostics diagnostics(2);
    for (const std::uint32_t line : {1, 1, 2, 3}) {
        diagnostics.error({"absent.br", line}, "bad");
        diagnostics.note({}, "why");
    }
    EXPECT_EQ(diagnostics.render(),
              "absent.br:1: error: bad\nnote: why\nabsent.br:2: error: bad\nnote: why\n"
              "note: stopping after 2 errors\n");
}

TEST(Files, WritingKeepsTheModeAndTheLinkAndLeavesNothingBehind) {
    const testing::WorkingFolder folder;
    folder.put("real", "old");
    fs::permissions("real", fs::perms(0751));
    fs::create_symlink("real", "link");
    write_file("link", "new");
    EXPECT_EQ(read_file("real"), "new");
    EXPECT_TRUE(fs::is_symlink("link"));
    EXPECT_EQ(fs::status("real").permissions(), fs::perms(0751));
    EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 2);
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
    const testing::WorkingFolder folder;
    const auto error_of = [](const std::string& path) -> std::string {
        try {
            return SourceFile::read(path).name();
        } catch (const FileError& error) {
            return error.what();
        }
    };
    folder.put("wide", "\xFF\xFEx");
    folder.put("huge", "");
    fs::resize_file("huge", std::uintmax_t{3} << 30);
    EXPECT_EQ(error_of("absent"), "cannot read 'absent': No such file or directory");
    EXPECT_EQ(error_of("."), "cannot read '.': Is a directory");
    EXPECT_EQ(error_of("wide"), "cannot read 'wide': it is UTF-16; save it as UTF-8");
    EXPECT_EQ(error_of("huge"), "cannot read 'huge': it is 2 GiB or larger");
}

}  // namespace
}  // namespace freshet::syntax
