#pragma once

#include <string>

#include "cli/attach/socket.hpp"
#include "cli/attach/target.hpp"
#include "formats/io/attach_protocol.hpp"

namespace leakgate::cli {

// The connection to the agent in the target. The functions throw std::runtime_error.
class AgentLink {
 public:
  // Gets the agent, whose file is `agent`, into the target by whichever way is open.
  AgentLink(const Target& target, const std::string& agent);

  std::string Ask(formats::AttachRequest request, std::string_view details = {});
  [[nodiscard]] bool HasEnded() const;

  // Finds out which of the recorded blocks are lost. Gives the longest pause, in seconds.
  double FindLost();

 private:
  double CopyProcess();

  const Target& target_;
  Socket socket_;
};

}  // namespace leakgate::cli
