/*
 * Whether a client that starts finds a working route. Two `on` and an `off` run at once, and two sessions of Codex
 * share a proxy. Any of them may be killed after any step, and so may a proxy.
 *
 *   whole   Claude Code never loads a part of the plugin, and the next `on` or `off` knows the folder for ours.
 *           Its mod starts a proxy before it sets a base URL, so with the plugin or without it the route works.
 *   route   The base URL that a session of Codex has read is the provider's, or a proxy serves there.
 *           If that proxy is killed, the session's keeper starts another.
 *
 * Spin itself finds a deadlock, such as a keeper that never gets its lease.
 */
#include "step.pml"

#define SESSIONS 2

/* Claude Code's plugin. The trigger makes the client load the folder, and the label shows it to be ours. */
bit label, files, trigger;
/* Codex's config.toml: whether it has the proxy's base URL, and whether it has the server that keeps that proxy. */
bit baseURL, keeper;
bit setupLock;

/* The proxy's port, and who needs the proxy that has it. */
mtype = { closed, serving, stopping };
mtype port = closed;
bit owner[SESSIONS], standby;
/* With a ChatGPT sign-in, a proxy stays without an owner until `on` or `off` dismisses it. */
bit wantsStandby;
/* leased is set from when a session's lease is granted until that proxy's process ends. */
bit alive[SESSIONS], starting[SESSIONS], leased[SESSIONS];

hidden byte whole, route;

inline check() { PROPERTY(whole, (!trigger || files) && (label || !files && !trigger)) }

inline lockSetup() { STEP("main.lockSetup", !setupLock, setupLock = 1; locked = 1) }

inline unlockSetup() { setupLock = setupLock && !locked; locked = 0 }

/* Each file is written to a draft, which the client does not read, and renamed. Only those that were found missing are. */
proctype claudeOn() {
	bit locked, hasLabel, hasFiles, hasTrigger;
	lockSetup();
	STEP("client.write", true, hasLabel = label; hasFiles = files; hasTrigger = trigger);
	STEP("fileio.replace", true, label = label || !hasLabel);
	STEP("fileio.replace", true, files = files || !hasFiles);
	STEP("fileio.replace", true, trigger = trigger || !hasTrigger);
	END(unlockSetup(); hasLabel = 0; hasFiles = 0; hasTrigger = 0)
}

proctype claudeOff() {
	bit locked;
	lockSetup();
	STEP("client.remove: trigger", true, trigger = 0);
	STEP("client.remove: files", true, files = 0);
	STEP("client.remove: folder", true, label = 0);
	END(unlockSetup())
}

/* `on` or `off` for Codex. The base URL and the server are in one file, which one rename replaces. */
proctype codexSetup(bit on) {
	bit locked, seen, changed;
	lockSetup();
	STEP("client.Apply", true, seen = baseURL);
	STEP("client.replace", true, changed = seen != baseURL);
	if
	:: changed
	:: else ->
		STEP("fileio.replace", true, baseURL = on; keeper = on);
		STEP("client.dismissProxies", true, standby = 0)
	fi;
	END(unlockSetup(); seen = 0; changed = 0)
}

/* The proxies that session n's keeper starts, one after another. The port is their lock: one that can't have it ends. */
proctype proxy(byte n) {
	bit hasPort;
end:
	atomic { starting[n] -> skip };
	STEP("main.serveDetached: listen", true, hasPort = port == closed; if
		:: hasPort -> port = serving; owner[n] = alive[n]; standby = wantsStandby
		:: else
		fi);
	if
	:: !hasPort
	:: else ->
		STEP("main.serveDetached: report", true, starting[n] = 0);
		/* It serves for as long as it has an owner or its standby lasts, unless it is killed meanwhile. */
		if
		:: STEP("detached.leave", !owner[0] && !owner[1] && !standby, port = stopping)
		:: atomic { skip; goto ended }
		fi;
		STEP("main.serveDetached: stop", true, skip)
	fi;
	atomic {
		skip;
ended:
		if
		:: hasPort -> port = closed; standby = 0; owner[0] = 0; owner[1] = 0; leased[0] = 0; leased[1] = 0
		:: else
		fi;
		starting[n] = 0; hasPort = 0
	};
	goto end
}

/* A session of Codex, with its keeper. Codex waits for that, since the server is a required one. */
proctype session(byte n) {
	bit hasURL, hasKeeper, nobodyListens;
	d_step { alive[n] = 1; hasURL = baseURL; hasKeeper = keeper; PROPERTY(route, !hasURL || hasKeeper) };
	do
	:: !hasURL -> break
	:: hasURL && !leased[n] ->
		/* A proxy that is stopping grants no lease, so the keeper asks again until it has gone. */
		STEP("detached.requestLease", port != stopping, nobodyListens = port == closed; owner[n] = !nobodyListens; leased[n] = owner[n]);
		if
		:: !nobodyListens
		:: else ->
			STEP("detached.Start", true, starting[n] = 1; nobodyListens = 0);
			!starting[n]
		fi
	:: atomic { hasURL && leased[n] -> PROPERTY(route, port == serving); if :: skip :: break fi }
	od;
	END(alive[n] = 0; owner[n] = 0; leased[n] = 0; hasURL = 0; hasKeeper = 0; nobodyListens = 0)
}

/* The client may be on already. */
init {
	atomic {
		if
		:: skip
		:: label = 1; files = 1; trigger = 1; baseURL = 1; keeper = 1
		fi;
		if
		:: run claudeOn(); run claudeOn(); run claudeOff()
		:: if :: skip :: wantsStandby = 1 fi;
			run codexSetup(1); run codexSetup(1); run codexSetup(0);
			run session(0); run session(1); run proxy(0); run proxy(1)
		fi
	}
}
