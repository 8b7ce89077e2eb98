import { Component, type ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/page.tsx";

interface Props {
  path: string;
  children: ReactNode;
}

/** Keeps the navigation when a page fails, as one does whose script went away in an upgrade. */
export class Boundary extends Component<Props, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override componentDidUpdate({ path }: Props) {
    if (this.state.hasFailed && path !== this.props.path) this.setState({ hasFailed: false });
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Notice tone="bad" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
        This page could not be shown. Paddock may have been upgraded, or be out of reach.
      </Notice>
    );
  }
}
