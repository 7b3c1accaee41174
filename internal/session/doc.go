// Package session works with the conversations that coding agents save on disk. Each client keeps them in a folder
// and a format of its own, may still be appending to one, and resumes only a file that is named and placed as it expects.
//
// The package hides those differences. [Homes] finds and opens a session, [Session.Plan] decides what to cut
// from it, and [Session.Apply] archives the original and writes a smaller copy where the client will find it.
// The original is never written.
package session
