import { useRead } from "../api/read.ts";
import { amount } from "../format.ts";
import { useOrg } from "../shell/viewer.ts";
import { Loaded, Page, Tabs } from "../ui/page.tsx";
import { Facts } from "../ui/text.tsx";
import { Alerts } from "./alerts.tsx";
import { Budgets } from "./budgets.tsx";
import { Spending } from "./spending.tsx";

export default function Billing({ tab }: { tab?: string }) {
  const { orgId, home } = useOrg();
  const query = useRead("/v1/orgs/{orgId}/balance", { orgId }, { pace: "live" });
  return (
    <Page title="Billing" about="Amounts are in credits. One credit is one US cent.">
      <Loaded query={query}>
        {({ balance, held, available }) => (
          <Facts
            figures
            of={{ Balance: amount(balance), "Held for calls": amount(held), Available: amount(available) }}
          />
        )}
      </Loaded>
      <Tabs
        base={`${home}/billing`}
        current={tab}
        tabs={{ Spending: <Spending />, Budgets: <Budgets />, Alerts: <Alerts /> }}
      />
    </Page>
  );
}
