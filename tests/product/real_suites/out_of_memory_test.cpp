// ci/out-of-memory builds this with the sources of cJSON and libyaml.
#include <cjson/cJSON.h>
#include <yaml.h>

#include <array>
#include <cstring>
#include <leakgate/gtest.hpp>

namespace {

constexpr const char* kDocument =
    R"({"name": "pump", "limits": {"low": 1.5, "high": [2, 3, "x"]}, "on": true})";

void CopyJson() {
  cJSON* tree = cJSON_Parse(kDocument);
  cJSON* copy = cJSON_Duplicate(tree, 1);
  cJSON_free(cJSON_Print(copy));
  cJSON_Delete(copy);
  cJSON_Delete(tree);
}

void BuildJson() {
  const std::array<const char*, 3> names{"a", "b", "c"};
  cJSON* object = cJSON_CreateObject();
  cJSON_AddStringToObject(object, "name", "pump");
  cJSON_AddNumberToObject(object, "rate", 2);
  cJSON_Delete(cJSON_CreateStringArray(names.data(), names.size()));
  cJSON_Delete(object);
}

// Gives the document to `use`, which has to delete it.
void LoadYaml(const char* text, void (*use)(yaml_document_t*)) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) return;
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text),
                               std::strlen(text));
  if (yaml_document_t document; yaml_parser_load(&parser, &document) != 0) use(&document);
  yaml_parser_delete(&parser);
}

void DumpYaml(yaml_document_t* document) {
  yaml_emitter_t emitter;
  if (yaml_emitter_initialize(&emitter) == 0) {
    yaml_document_delete(document);
    return;
  }
  std::array<unsigned char, 1024> text{};
  std::size_t size = 0;
  yaml_emitter_set_output_string(&emitter, text.data(), text.size(), &size);
  yaml_emitter_dump(&emitter, document);
  yaml_emitter_delete(&emitter);
}

constexpr const char* kYaml =
    "base: &b {low: !!float 1.5}\nlist:\n  - 'x'\n  - *b\ntext: |\n  line\n";

TEST(Json, Copies) { EXPECT_NO_LEAKS_ON_OOM(CopyJson()); }
TEST(Json, Builds) { EXPECT_NO_LEAKS_ON_OOM(BuildJson()); }
TEST(Yaml, Loads) { EXPECT_NO_LEAKS_ON_OOM(LoadYaml(kYaml, yaml_document_delete)); }
TEST(Yaml, Dumps) { EXPECT_NO_LEAKS_ON_OOM(LoadYaml(kYaml, DumpYaml)); }

}  // namespace
