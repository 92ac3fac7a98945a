// Spreads a study over a machine's GPUs, with one worker process for each.
#pragma once

#include "study/study.h"
#include "workers/batch.h"

namespace arsl {

// Each worker's CUDA_VISIBLE_DEVICES, where this process sees `count` GPUs.
std::vector<std::string> name_gpus(int count);

// The GPUs to spread this study over. There are none unless several are visible, it has several runs, some of
// them use a GPU, and none names one.
std::vector<std::string> gpus_to_share(const ConfigFile& config);

// As run_study. Each worker is `program work BATCH --gpu NAME`, with its share of the threads.
// What a worker that dies was doing is listed as failed, and the others do the rest.
StudyResult run_on_gpus(const StudyRequest& request, const std::vector<std::string>& gpus,
                        const fs::path& program);

// A worker's life: does each task that no other has claimed. It ends with its parent.
void do_unclaimed_tasks(const TaskBatch& batch);

}  // namespace arsl
