// Loaded in the workflows' thread. For the Temporal UI's call stack, the SDK takes a stack trace of every promise, which
// is half of that thread's work. The workers that tests start as processes still do.
require('@temporalio/worker/lib/workflow/vm-shared').globalHandlers.setPromiseHook = () => {};
