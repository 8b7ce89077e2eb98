import { AuditLog } from "../organization/audit.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Ceilings } from "./ceilings.tsx";
import { Fleet } from "./fleet.tsx";
import { Organizations } from "./organizations.tsx";
import { People } from "./people.tsx";
import { Prices } from "./prices.tsx";
import { Providers } from "./providers.tsx";

export default function Operator({ tab }: { tab?: string }) {
  return (
    <Page title="Operator" about="What concerns the whole installation.">
      <Tabs
        base="/operator"
        current={tab}
        tabs={{
          Fleet: <Fleet />,
          Providers: <Providers />,
          Prices: <Prices />,
          Organizations: <Organizations />,
          People: <People />,
          Ceilings: <Ceilings />,
          "Audit log": <AuditLog />,
        }}
      />
    </Page>
  );
}
