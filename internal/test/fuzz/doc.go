// Package fuzz checks that malformed input can't crash gobstopper or get past its rules. Its one fuzzer covers the
// small inputs: settings, plan files, a host's history, a judge's answer and a hook's payload. The fuzzers for
// sessions and requests are beside the code that reads those.
package fuzz
