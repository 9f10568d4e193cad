// Registers the pass and emits its remarks, for which LLVM has no C interface. The rest is in lib.rs.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

// These three are also declared in lib.rs.
struct Text {
  const char *start;
  size_t length;
};

struct Request {
  LLVMModuleRef module;
  Text options;
  bool wantsRemarks;
};

extern "C" bool egret_plugin_run(const Request *request);

namespace {

constexpr const char *name = "egret";

llvm::cl::list<std::string>
    commonOptions("egret-options", llvm::cl::value_desc("a;b=c"),
                  llvm::cl::desc("Options of the pass `egret`"));

llvm::StringRef view(Text text) { return {text.start, text.length}; }

class EgretPass : public llvm::PassInfoMixin<EgretPass> {
public:
  explicit EgretPass(std::string options) : options(std::move(options)) {}

  static llvm::StringRef name() { return ::name; }

  void printPipeline(llvm::raw_ostream &out,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)>) {
    out << ::name << '<' << options << '>';
  }

  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &) {
    llvm::LLVMContext &context = module.getContext();
    const bool wantsRemarks =
        context.getLLVMRemarkStreamer() != nullptr ||
        context.getDiagHandlerPtr()->isPassedOptRemarkEnabled(::name);
    const Request request{
        llvm::wrap(&module), {options.data(), options.size()}, wantsRemarks};
    return egret_plugin_run(&request) ? llvm::PreservedAnalyses::none()
                                      : llvm::PreservedAnalyses::all();
  }

private:
  std::string options;
};

bool parsePass(llvm::StringRef text, llvm::ModulePassManager &passes,
               llvm::ArrayRef<llvm::PassBuilder::PipelineElement> inner) {
  if (!inner.empty() ||
      !llvm::PassBuilder::checkParametrizedPassName(text, name))
    return false;
  text.consume_front(name);
  text.consume_front("<");
  text.consume_back(">");
  passes.addPass(EgretPass(llvm::join(commonOptions, ";") + ";" + text.str()));
  return true;
}

void endPipeline(llvm::ModulePassManager &passes, llvm::OptimizationLevel level,
                 llvm::ThinOrFullLTOPhase) {
  if (level == llvm::OptimizationLevel::O0)
    return;
  const std::string target =
      level.isOptimizingForSize() ? "target=size;" : "target=machine;";
  passes.addPass(EgretPass(target + llvm::join(commonOptions, ";")));
}

void registerCallbacks(llvm::PassBuilder &builder) {
  if (auto *callbacks = builder.getPassInstrumentationCallbacks())
    callbacks->addClassToPassName(name, name);
  builder.registerPipelineParsingCallback(parsePass);
  builder.registerOptimizerLastEPCallback(endPipeline);
}

} // namespace

extern "C" void egret_plugin_describe(llvm::PassPluginLibraryInfo *info) {
  *info = {LLVM_PLUGIN_API_VERSION, name, EGRET_VERSION, registerCallbacks};
}

extern "C" void egret_plugin_fail(LLVMModuleRef module, Text message) {
  llvm::unwrap(module)->getContext().emitError(view(message));
}

// `place` is a debug location, or null.
extern "C" void egret_plugin_remark(LLVMValueRef where, LLVMMetadataRef place,
                                    Text message, const Text *rules,
                                    size_t count) {
  const auto *function = llvm::unwrap<llvm::Function>(where);
  const llvm::DiagnosticLocation location =
      place != nullptr
          ? llvm::DiagnosticLocation(
                llvm::DebugLoc(llvm::unwrap<llvm::DILocation>(place)))
          : llvm::DiagnosticLocation(function->getSubprogram());
  llvm::OptimizationRemark remark(name, "Rewritten", location,
                                  &function->getEntryBlock());
  remark << view(message) << llvm::DiagnosticInfoOptimizationBase::setExtraArgs();
  for (const Text rule : llvm::ArrayRef(rules, count))
    remark << llvm::DiagnosticInfoOptimizationBase::Argument("Rule", view(rule));
  function->getContext().diagnose(remark);
}
