"use client";

import { useEffect, useRef, useState } from "react";
import { apiUrl, postJson } from "@/components/shared/api/request";
import { Button } from "@/components/shared/ui/button";
import { Code, Logo } from "@/components/shared/ui/text";
import { useAction } from "@/components/shared/ui/use-action";
import { destination } from "./destination";

export function LoginScreen() {
  return (
    <main className="min-h-dvh bg-canvas px-4 pt-[22dvh] pb-8">
      <div className="mx-auto max-w-88">
        <div className="rounded-lg border bg-surface p-6">
          <h1 className="mb-5 flex items-center gap-2.5 font-semibold text-base tracking-tight">
            <Logo /> Log in to Legwork
          </h1>
          <LoginForm />
        </div>
        <p className="mt-4 text-balance px-6 text-center text-faint text-xs">
          Use the server's <Code>LEGWORK_ADMIN_PASSWORD</Code>, or a project's read or admin key.
        </p>
      </div>
    </main>
  );
}

function LoginForm() {
  // The field keeps its own value, so that what was typed or filled in before hydration stays.
  const field = useRef<HTMLInputElement>(null);
  const [leaving, setLeaving] = useState(false);
  useEffect(() => {
    // The page's own script marks a form that was submitted before hydration. React hears events once it has committed.
    const form = field.current?.form;
    const timer = form?.wasSubmitted ? setTimeout(() => form.requestSubmit()) : undefined;
    return () => clearTimeout(timer);
  }, []);

  const { submit, working, problem } = useAction(async () => {
    try {
      await postJson(apiUrl("login"), { password: field.current?.value });
    } catch (error) {
      field.current?.focus();
      field.current?.select();
      throw error;
    }
    setLeaving(true);
    location.replace(destination(new URLSearchParams(location.search).get("next"), location.origin));
  });

  return (
    // The method keeps the password out of the URL even where no script runs.
    <form method="post" onSubmit={submit} className="grid grid-cols-1 gap-3">
      {/* Password managers file a password under a user's name. */}
      <input hidden readOnly name="username" autoComplete="username" value="admin" />
      <label className="grid gap-1">
        <span className="text-soft text-xs">Password or key</span>
        <input
          ref={field}
          type="password"
          name="password"
          autoComplete="current-password"
          required
          // biome-ignore lint/a11y/noAutofocus: the page holds nothing else
          autoFocus
          aria-describedby="login-problem"
          className="field h-9 w-full max-sm:text-base"
        />
      </label>
      <p id="login-problem" role="alert" className="text-failed-ink text-xs empty:hidden">
        {problem}
      </p>
      <Button type="submit" variant="primary" disabled={working || leaving} className="h-9">
        {working || leaving ? "Logging in…" : "Log in"}
      </Button>
      <noscript className="text-failed-ink text-xs">Legwork needs JavaScript.</noscript>
    </form>
  );
}
