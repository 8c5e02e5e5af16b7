// Correct uses of cJSON, on good and bad input, for ci/removed-releases.
#include <cjson/cJSON.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>

// Debian's libcjson-dev, against which this file is linted, lacks their header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
cJSON* cJSONUtils_GetPointer(cJSON* object, const char* pointer);
char* cJSONUtils_FindPointerFromObjectTo(const cJSON* object, const cJSON* target);
cJSON* cJSONUtils_GeneratePatches(cJSON* from, cJSON* to);
int cJSONUtils_ApplyPatches(cJSON* object, const cJSON* patches);
cJSON* cJSONUtils_GenerateMergePatch(cJSON* from, cJSON* to);
cJSON* cJSONUtils_MergePatch(cJSON* target, const cJSON* patch);
}
// NOLINTEND(readability-identifier-naming)

namespace {

using Json = std::unique_ptr<cJSON, decltype(&cJSON_Delete)>;

Json Own(cJSON* item) { return {item, cJSON_Delete}; }
Json Parse(const char* text) { return Own(cJSON_Parse(text)); }

std::string Take(char* text) {
  std::string copy = text;
  cJSON_free(text);
  return copy;
}

std::string Print(const Json& json) { return Take(cJSON_PrintUnformatted(json.get())); }

constexpr const char* kPump = R"({"name":"pump","limits":{"low":1.5,"high":[2,3,"x"]}})";
constexpr const char* kValve = R"({"name":"valve","limits":{"high":[2,4]},"open":true})";

TEST(Json, RoundTrip) { EXPECT_EQ(Print(Parse(kPump)), kPump); }

TEST(Json, BadInput) {
  for (const char* text : {R"(["a",)", R"({"a":"b",)", R"("\q")", "[1] x", "[-]"}) {
    EXPECT_EQ(Own(cJSON_ParseWithOpts(text, nullptr, 1)), nullptr) << text;
  }
}

TEST(Json, Edits) {
  const Json json = Parse(R"({"a":"b","c":[1,2],"d":0})");
  cJSON_SetValuestring(cJSON_GetObjectItem(json.get(), "a"), "longer");
  cJSON_DeleteItemFromArray(cJSON_GetObjectItem(json.get(), "c"), 0);
  cJSON_AddItemToObject(json.get(), "e", cJSON_DetachItemFromObject(json.get(), "d"));
  EXPECT_EQ(Print(json), R"({"a":"longer","c":[2],"e":0})");
}

TEST(Json, Replaces) {
  const Json json = Parse(R"({"a":1,"b":2,"c":3,"d":4})");
  cJSON_ReplaceItemInObject(json.get(), "a", cJSON_DetachItemFromObject(json.get(), "b"));
  cJSON_DeleteItemFromObject(json.get(), "c");
  cJSON_DeleteItemFromObjectCaseSensitive(json.get(), "d");
  EXPECT_EQ(Print(json), R"({"a":2})");
}

TEST(Json, FindsAPointer) {
  const Json json = Parse(kPump);
  const cJSON* item = cJSONUtils_GetPointer(json.get(), "/limits/high/2");
  EXPECT_EQ(Take(cJSONUtils_FindPointerFromObjectTo(json.get(), item)), "/limits/high/2");
}

TEST(Json, Patches) {
  const Json from = Parse(kPump);
  const Json to = Parse(kValve);
  const Json patches = Own(cJSONUtils_GeneratePatches(from.get(), to.get()));
  EXPECT_EQ(cJSONUtils_ApplyPatches(from.get(), patches.get()), 0);
  EXPECT_TRUE(cJSON_Compare(from.get(), to.get(), 1));
}

TEST(Json, PatchesTheRoot) {
  const Json json = Parse(kPump);
  const Json patches = Parse(R"([{"op":"replace","path":"","value":"text"},
                                 {"op":"replace","path":"","value":[1]}])");
  EXPECT_EQ(cJSONUtils_ApplyPatches(json.get(), patches.get()), 0);
  EXPECT_EQ(Print(json), "[1]");
}

TEST(Json, Merges) {
  const Json to = Parse(kValve);
  const Json patch = Own(cJSONUtils_GenerateMergePatch(Parse(kPump).get(), to.get()));
  const Json merged = Own(cJSONUtils_MergePatch(cJSON_Parse(kPump), patch.get()));
  EXPECT_TRUE(cJSON_Compare(merged.get(), to.get(), 1));
}

}  // namespace
