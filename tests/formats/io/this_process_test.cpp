#include "formats/io/this_process.hpp"

#include <gtest/gtest.h>

#include <string>

#include "support/temporary_folder.hpp"

namespace leakgate::formats {
namespace {

TEST(GoogleTestShard, IsReadFromFlagsAndFilesOfFlags) {
  const support::TemporaryFolder folder;
  const std::string file = folder.Write("flags", "--gtest_total_shards=4\r\n");
  const model::Shard shard =
      ShardOf(model::GoogleTest(), {"test", "--gtest_shard_index=0", "--gtest_flagfile=" + file,
                                    "--gtest_shard_index=3"})
          .value_or(model::Shard{});
  EXPECT_EQ(shard.index, 3U);
  EXPECT_EQ(shard.total, 4U);
}

}  // namespace
}  // namespace leakgate::formats
