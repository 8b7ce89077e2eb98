/** Only a picture: the numbers are beside it. */
export const Bar = ({ share, tone }: { share: number; tone?: "warn" | "bad" }) => (
  <span className="bar" data-tone={tone} aria-hidden="true">
    <span style={{ width: `${Math.min(1, share || 0) * 100}%` }} />
  </span>
);
