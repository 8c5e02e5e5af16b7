// A test whose name starts with Leaks does. Every other is clean.
#include <gio/gio.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <sqlite3.h>
#include <unicode/ucnv.h>
#include <unicode/ucol.h>
#include <unicode/udat.h>
#include <unicode/uregex.h>
#include <uv.h>

#include <array>
#include <atomic>
#include <string_view>
#include <thread>

#include "product/conformance/expect.hpp"

namespace {

TEST(GLib, Containers) {
  GHashTable* table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  g_hash_table_add(table, g_strdup("key"));
  GList* keys = g_hash_table_get_keys(table);
  EXPECT_EQ(g_list_length(keys), 1U);
  g_list_free(keys);
  g_hash_table_unref(table);
}

TEST(GLib, ObjectsAndQuarks) {
  GSimpleAction* action = g_simple_action_new("save", nullptr);
  EXPECT_NE(g_quark_from_string("a name of its own"), 0U);
  g_object_unref(action);
}

TEST(GLib, MainLoopAndThreadPool) {
  GMainLoop* loop = g_main_loop_new(nullptr, FALSE);
  const auto work = [](void* data, void*) {
    g_idle_add_once(reinterpret_cast<GSourceOnceFunc>(g_main_loop_quit), data);
  };
  GThreadPool* pool = g_thread_pool_new(work, nullptr, 2, FALSE, nullptr);
  EXPECT_TRUE(g_thread_pool_push(pool, loop, nullptr));
  g_main_loop_run(loop);
  g_thread_pool_free(pool, FALSE, TRUE);
  g_main_loop_unref(loop);
}

TEST(GLib, LeaksAList) { Use(g_list_append(nullptr, nullptr)); }
TEST(GLib, LeaksAString) { Use(g_string_new("text")); }
TEST(GLib, LeaksAnObject) { Use(g_simple_action_new("save", nullptr)); }

TEST(GLib, LeaksAnError) {
  GError* error = nullptr;
  EXPECT_EQ(g_dir_open("/no such folder", 0, &error), nullptr);
}

TEST(OpenSSL, Digest) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  EXPECT_EQ(EVP_Digest("text", 4, digest.data(), nullptr, EVP_sha256(), nullptr), 1);
}

TEST(OpenSSL, Connection) {
  SSL_CTX* context = SSL_CTX_new(TLS_client_method());
  ASSERT_NE(context, nullptr);
  SSL_free(SSL_new(context));
  SSL_CTX_free(context);
}

TEST(OpenSSL, RandomBytesAndErrorsOnAThread) {
  std::thread([] {
    std::array<unsigned char, 16> bytes{};
    EXPECT_EQ(RAND_bytes(bytes.data(), bytes.size()), 1);
    EXPECT_EQ(BIO_new_file("/no such file", "r"), nullptr);
  }).join();
}

TEST(OpenSSL, LeaksADigestContext) { EXPECT_EQ(EVP_DigestInit(EVP_MD_CTX_new(), EVP_sha256()), 1); }
TEST(OpenSSL, LeaksAKey) { Use(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519")); }
TEST(OpenSSL, LeaksAContext) { Use(SSL_CTX_new(TLS_client_method())); }

sqlite3* OpenDatabase(const char* name = ":memory:") {
  sqlite3* database = nullptr;
  EXPECT_EQ(sqlite3_open(name, &database), SQLITE_OK);
  EXPECT_EQ(sqlite3_exec(database, "create table t(a); insert into t values (1)", nullptr, nullptr,
                         nullptr),
            SQLITE_OK);
  return database;
}

TEST(SQLite, InMemory) { EXPECT_EQ(sqlite3_close(OpenDatabase()), SQLITE_OK); }
TEST(SQLite, InAFile) { EXPECT_EQ(sqlite3_close(OpenDatabase("file.db")), SQLITE_OK); }

TEST(SQLite, KeptOpen) {
  static sqlite3* const database = OpenDatabase();
  Use(static_cast<const void*>(&database));
}

TEST(SQLite, LeaksAConnection) { Use(OpenDatabase()); }

TEST(SQLite, LeaksAStatement) {
  sqlite3* database = OpenDatabase();
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, "select a from t", -1, &statement, nullptr);
  sqlite3_close_v2(database);
}

TEST(SQLite, LeaksAMessage) {
  sqlite3* database = OpenDatabase();
  char* message = nullptr;
  EXPECT_NE(sqlite3_exec(database, "nonsense", nullptr, nullptr, &message), SQLITE_OK);
  sqlite3_close(database);
}

class ICU : public testing::Test {
 protected:
  void TearDown() override { EXPECT_TRUE(U_SUCCESS(status)); }
  UErrorCode status = U_ZERO_ERROR;
};

TEST_F(ICU, Collator) { ucol_close(ucol_open("de", &status)); }
TEST_F(ICU, Converter) { ucnv_close(ucnv_open("shift_jis", &status)); }
TEST_F(ICU, DateFormat) {
  udat_close(udat_open(UDAT_LONG, UDAT_LONG, "ja", nullptr, 0, nullptr, 0, &status));
}
TEST_F(ICU, LeaksACollator) { Use(ucol_open("de", &status)); }
TEST_F(ICU, LeaksAConverter) { Use(ucnv_open("shift_jis", &status)); }
TEST_F(ICU, LeaksAPattern) { Use(uregex_openC("a+b", 0, nullptr, &status)); }

xmlDoc* Parse(std::string_view text = "<a b='c'><d/>text</a>") {
  return xmlReadMemory(text.data(), static_cast<int>(text.size()), "a.xml", nullptr,
                       XML_PARSE_NOERROR);
}

const xmlChar* Text(const char* text) { return reinterpret_cast<const xmlChar*>(text); }

TEST(Libxml2, Document) { xmlFreeDoc(Parse()); }
TEST(Libxml2, BadDocument) { EXPECT_EQ(Parse("<a><b></a>"), nullptr); }
TEST(Libxml2, OnAThread) {
  std::thread([] { xmlFreeDoc(Parse()); }).join();
}
TEST(Libxml2, LeaksADocument) { Use(Parse()); }

TEST(Libxml2, LeaksAProperty) {
  xmlDoc* document = Parse();
  Use(xmlGetProp(xmlDocGetRootElement(document), Text("b")));
  xmlFreeDoc(document);
}

TEST(Libxml2, LeaksAResult) {
  xmlDoc* document = Parse();
  xmlXPathContext* context = xmlXPathNewContext(document);
  Use(xmlXPathEvalExpression(Text("//d"), context));
  xmlXPathFreeContext(context);
  xmlFreeDoc(document);
}

uv_timer_t* StartTimer(uv_timer_cb fire) {
  auto* timer = new uv_timer_t;
  uv_timer_init(uv_default_loop(), timer);
  EXPECT_EQ(uv_timer_start(timer, fire, 1, 0), 0);
  return timer;
}

TEST(Libuv, Timer) {
  StartTimer([](uv_timer_t* timer) {
    uv_close(reinterpret_cast<uv_handle_t*>(timer),
             [](uv_handle_t* handle) { delete reinterpret_cast<uv_timer_t*>(handle); });
  });
  EXPECT_EQ(uv_run(uv_default_loop(), UV_RUN_DEFAULT), 0);
}

void WorkThen(uv_after_work_cb finish) {
  uv_queue_work(
      uv_default_loop(), new uv_work_t, [](uv_work_t*) {}, finish);
  EXPECT_EQ(uv_run(uv_default_loop(), UV_RUN_DEFAULT), 0);
}

TEST(Libuv, Work) {
  WorkThen([](uv_work_t* request, int) { delete request; });
}
TEST(Libuv, TimerStillPending) {
  StartTimer([](uv_timer_t*) {});
}
TEST(Libuv, LeaksARequest) {
  WorkThen([](uv_work_t*, int) {});
}

TEST(Libuv, LeaksAClosedHandle) {
  StartTimer([](uv_timer_t* timer) { uv_close(reinterpret_cast<uv_handle_t*>(timer), nullptr); });
  EXPECT_EQ(uv_run(uv_default_loop(), UV_RUN_DEFAULT), 0);
}

TEST(Libuv, LeaksAListing) {
  uv_fs_t request;
  EXPECT_GT(uv_fs_scandir(uv_default_loop(), &request, "/", 0, nullptr), 0);
}

}  // namespace
