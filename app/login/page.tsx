import { LoginScreen } from "@/components/login/login-screen";

export const metadata = { title: "Log in" };

export default function LoginPage() {
  return <LoginScreen />;
}
