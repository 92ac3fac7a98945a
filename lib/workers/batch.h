// A study's missing work as numbered tasks in a folder, with a copy of its config, for other processes to do.
#pragma once

#include "study/pieces.h"
#include "study/request.h"

namespace arsl {

// Pieces of one kind on the same features, which one process does together. No pieces stand for the report.
using BatchTask = std::vector<Piece>;

// Keeps the pieces' order. Only heads share a task: `task_size` says how many, given how many read the same
// features.
std::vector<BatchTask> group_into_tasks(const std::vector<Piece>& pieces,
                                        const std::function<size_t(size_t heads)>& task_size);

class TaskBatch {
 public:
  // Makes the folder, whole or not at all.
  static TaskBatch create(const fs::path& folder, const StudyRequest& request,
                          const std::vector<BatchTask>& tasks);

  explicit TaskBatch(const fs::path& folder);

  const fs::path& folder() const { return folder_; }
  size_t size() const { return size_; }
  BatchTask task(size_t number) const;

  // The request names the copy of the config. Its other paths start at the working folder.
  const StudyRequest& request() const { return request_; }
  const fs::path& working_folder() const { return working_folder_; }

  bool writes_to(const fs::path& results) const;
  // Whether this request, made here and now, asks for the same study.
  bool answers(const StudyRequest& request) const;

 private:
  fs::path folder_;
  size_t size_ = 0;
  StudyRequest request_;
  fs::path working_folder_;
};

}  // namespace arsl
