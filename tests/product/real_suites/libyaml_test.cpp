// Correct uses of libyaml, on good and bad input, for ci/removed-releases.
#include <gtest/gtest.h>
#include <yaml.h>

#include <string>
#include <string_view>

namespace {

constexpr std::string_view kText =
    "%YAML 1.1\n%TAG !e! tag:example.org,2000:\n---\nbase: &b !e!limits {low: !!float 1.5}\n"
    "list: &l !e!list\n  - &s 'x'\n  - \"y\"\n  - *b\ntext: |\n  line\n";

class Yaml : public testing::Test {
 protected:
  void SetUp() override {
    yaml_parser_initialize(&parser_);
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_output(&emitter_, Append, &output_);
  }

  void TearDown() override {
    yaml_emitter_delete(&emitter_);
    yaml_parser_delete(&parser_);
  }

  yaml_parser_t* Reading(std::string_view text) {
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
    return &parser_;
  }

  bool Loads(std::string_view text) {
    yaml_document_t document;
    if (yaml_parser_load(Reading(text), &document) == 0) return false;
    yaml_document_delete(&document);
    return true;
  }

  yaml_emitter_t* emitter() { return &emitter_; }
  [[nodiscard]] bool Wrote(std::string_view text) const {
    return output_.find(text) != std::string::npos;
  }

 private:
  static int Append(void* output, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(output)->append(reinterpret_cast<char*>(bytes), size);
    return 1;
  }

  yaml_parser_t parser_{};
  yaml_emitter_t emitter_{};
  std::string output_;
};

TEST_F(Yaml, Scans) {
  yaml_parser_t* parser = Reading(kText);
  for (bool is_last = false; !is_last;) {
    yaml_token_t token;
    ASSERT_EQ(yaml_parser_scan(parser, &token), 1);
    is_last = token.type == YAML_STREAM_END_TOKEN;
    yaml_token_delete(&token);
  }
}

TEST_F(Yaml, ParsesAndEmits) {
  yaml_parser_t* parser = Reading(kText);
  for (bool is_last = false; !is_last;) {
    yaml_event_t event;
    ASSERT_EQ(yaml_parser_parse(parser, &event), 1);
    is_last = event.type == YAML_STREAM_END_EVENT;
    ASSERT_EQ(yaml_emitter_emit(emitter(), &event), 1);
  }
  EXPECT_TRUE(Wrote("*b"));
}

TEST_F(Yaml, Dumps) {
  yaml_document_t document;
  ASSERT_EQ(yaml_parser_load(Reading(kText), &document), 1);
  ASSERT_EQ(yaml_emitter_dump(emitter(), &document), 1);
  EXPECT_TRUE(Wrote("line"));
}

TEST_F(Yaml, Loads) { EXPECT_TRUE(Loads(kText)); }
TEST_F(Yaml, AnOpenQuote) { EXPECT_FALSE(Loads("a: [b, 'c")); }
TEST_F(Yaml, AnUnknownAlias) { EXPECT_FALSE(Loads("a: *b")); }
TEST_F(Yaml, AnUnknownHandle) { EXPECT_FALSE(Loads("a: &x !e!b c")); }
TEST_F(Yaml, ATagTwice) { EXPECT_FALSE(Loads("%TAG !e! a\n%TAG !e! b\n---\n")); }

}  // namespace
