import type { ComponentType, JSX } from "preact";
import { Failure, Loading, useLoad } from "../../ui/kit/index.ts";

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): (props: Props) => JSX.Element {
  let Known: ComponentType<Props> | undefined;
  return (props) => {
    const { data, error } = useLoad(load, []);
    Known ??= data;
    if (Known) return <Known {...props} />;
    // A browser remembers an import that failed, until the page is loaded again.
    return error ? <Failure error={error} onRetry={() => location.reload()} /> : <Loading />;
  };
}
