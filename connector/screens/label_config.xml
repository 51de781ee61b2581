<View className="spanmend">
  <Style>
    /* The side panels would repeat each mention, and "saved successfully" is not yet known to be true. */
    body:has(.spanmend) .lsf-sidepanels__wrapper, body:has(.spanmend) .lsf-tabs-panel { display: none }
    body:has(.spanmend) .lsf-sidepanels { padding: 0 !important }
    body:has(.spanmend) [class*="toast_info"] { display: none }
    .spanmend .hidden, .spanmend .boxes sup { display: none }
    .spanmend:has(.checklist) .editor, .spanmend:has(.checklist) .verdict .lsf-choice:is(:nth-child(3), :nth-child(5)) { display: none }
    .spanmend:has(.right-to-left) .reading .lsf-htx-richtext { direction: rtl; text-align: right }
    .spanmend .context .lsf-richtext__line { unicode-bidi: plaintext }

    .spanmend .head p { font-size: 15px; margin: 2px 0 }
    .spanmend .head h3 { font-size: 20px; font-weight: 600; margin: 2px 0 }
    .spanmend .head .aside { font-size: 13px; opacity: .7 }
    .spanmend .head .heading { font-size: 12px; font-weight: 600; letter-spacing: .06em; margin-top: 8px; opacity: .7; text-transform: uppercase }
    .spanmend .head .problem { background: #e5484d26; border-left: 4px solid #e5484d; border-radius: 6px; padding: 6px 12px }
    .spanmend .head .tags bdi { display: flex; flex-wrap: wrap; gap: 2px 4px; margin: 6px 0 }
    .spanmend .head .tags span { border-radius: 4px; display: flex; flex-direction: column; line-height: 1.25; padding: 2px 3px; text-align: center }
    .spanmend .head .tags small { font-size: 10px; font-weight: 400; margin: 0; opacity: .7 }
    .spanmend .head .tags .doubted { background: #ffc53d55 }
    .spanmend .context { color: #8a8a8a; font-size: 15px }
    .spanmend .sentence .lsf-htx-richtext { font-size: 21px; line-height: 2 }
    .spanmend .sentence .htx-highlight { unicode-bidi: isolate; pointer-events: auto }
    .spanmend .sentence .htx-highlight[data-label$="(doubted)"] { background: none !important; border: none !important; border-bottom: 3px dotted #f5a300 !important; padding: 0 0 3px !important; pointer-events: none; unicode-bidi: normal }
    .spanmend .sentence .htx-highlight[data-label$="(doubted)"]::after { content: none !important }

    .spanmend .boxes { margin-top: 8px }
    .spanmend .boxes div, .spanmend .boxes label { gap: 0 !important; line-height: 24px !important; margin: 0 !important; min-height: 0 !important; padding: 0 !important }
    /* A row with no words before its mention has no baseline for the box to sit on. */
    .spanmend .boxes label { align-items: flex-start }
    .spanmend .boxes .ant-checkbox { top: 6px }
    .spanmend .boxes label:hover { background: rgb(128 128 128 / .12) }
    .spanmend .option { display: block; font-size: 16px; font-weight: 400; line-height: 30px }
    .spanmend kbd { border: 1px solid #8888; border-radius: 4px; display: inline-block; font: 600 13px/20px monospace; margin-right: 10px; text-align: center; width: 22px }
    .spanmend .because { font-size: 13px; margin-inline-start: 14px; opacity: .7 }
    .spanmend .line { display: grid; font-size: 15px; font-weight: 400; gap: 6px; grid-template-columns: 26% minmax(0, 1fr) auto; line-height: 27px; white-space: nowrap; width: max(520px, 100vw - 110px) }
    .spanmend .line .before { display: flex; justify-content: flex-end; opacity: .75; overflow: hidden }
    .spanmend .line .rest { display: flex; min-width: 0 }
    .spanmend .line .place { flex: 0 1 auto; overflow-wrap: anywhere; white-space: normal }
    .spanmend .line .after { flex: 1 1 0; min-width: 0; opacity: .75; overflow: hidden; text-overflow: ellipsis; white-space: pre }
    .spanmend .line .change { font-size: 12px; font-weight: 600 }
    .spanmend :is(del, ins, mark) { border-radius: 4px; color: inherit; padding: 1px 4px; text-decoration: none; unicode-bidi: isolate }
    .spanmend del { background: #e5484d33 }
    .spanmend ins { background: #30a46c40 }
    .spanmend mark { background: #ffc53d55 }
    .spanmend small { font-size: 11px; font-weight: 700; margin: 0 3px; unicode-bidi: isolate }

    .spanmend .verdict { background: var(--color-neutral-background, Canvas); border-top: 1px solid #8884; bottom: -10px; margin-top: 8px; padding-bottom: 6px; position: sticky; z-index: 2 }
    .spanmend-guidelines :is(h1, h2, h3, h4) { font-size: 18px; font-weight: 600; margin: 16px 0 6px }
    .spanmend-guidelines :is(p, ul, ol, table) { margin: 8px 0 }
    .spanmend-guidelines :is(ul, ol) { list-style: revert; padding-inline-start: 24px }
    .spanmend-guidelines :is(th, td) { padding: 2px 16px 2px 0; text-align: start }
    .spanmend .note { max-width: 560px }
  </Style>
  <View className="head"><HyperText name="why" value="$why_html" inline="true" selectionEnabled="false" clickableLinks="true"/></View>
  <View className="editor">
    <Labels name="label" toName="text">
      <Label value="PERSON" hotkey="1" background="#e6194b"/>
      <Label value="NORP" hotkey="2" background="#f58231"/>
      <Label value="FAC" hotkey="3" background="#b5793a"/>
      <Label value="ORG" hotkey="4" background="#3b82f6"/>
      <Label value="GPE" hotkey="5" background="#2ca02c"/>
      <Label value="LOC" hotkey="6" background="#00b8d9"/>
      <Label value="PRODUCT" hotkey="7" background="#a64ccb"/>
      <Label value="EVENT" hotkey="8" background="#f032e6"/>
      <Label value="WORK_OF_ART" hotkey="9" background="#d4b000"/>
      <Label value="LAW" hotkey="0" background="#c2554f"/>
      <Label value="LANGUAGE" hotkey="q" background="#9a9a1c"/>
      <Label value="DATE" hotkey="w" background="#14a3a3"/>
      <Label value="TIME" hotkey="e" background="#6a7dff"/>
      <Label value="PERCENT" hotkey="r" background="#ff7f9f"/>
      <Label value="MONEY" hotkey="t" background="#8bd100"/>
      <Label value="QUANTITY" hotkey="y" background="#a27fff"/>
      <Label value="ORDINAL" hotkey="i" background="#00e0a0"/>
      <Label value="CARDINAL" hotkey="o" background="#8591a0"/>
    </Labels>
    <View className="reading">
      <View className="context"><Text name="before" value="$before" selectionEnabled="false"/></View>
      <View className="sentence"><Text name="text" value="$text" granularity="word" showLabels="true"/></View>
      <View className="context"><Text name="after" value="$after" selectionEnabled="false"/></View>
    </View>
  </View>
  <View className="boxes"><Choices name="ticked" toName="text" choice="multiple" value="$options"/></View>
  <View className="verdict">
    <Choices name="verdict" toName="text" choice="single-radio" showInline="true" required="true"
             requiredMessage="Choose a verdict first: a, s, d, f or g.">
      <Choice value="Accept what is ticked" alias="accept" hotkey="a"/>
      <Choice value="Keep as it was" alias="keep" hotkey="s"/>
      <Choice value="Only my edits" alias="edit" hotkey="d"/>
      <Choice value="Ambiguous" alias="ambiguous" hotkey="f"/>
      <Choice value="Broken tokens or split" alias="broken" hotkey="g"/>
    </Choices>
  </View>
  <View className="note"><TextArea name="note" toName="text" placeholder="Note (optional)" rows="1" maxSubmissions="1" editable="true"/></View>
  <View className="hidden">
    <Labels name="doubt" toName="text"><Label value="(doubted)" hotkey="ctrl+alt+shift+f11" background="#f5a300"/></Labels>
    <TextArea name="task" toName="text" maxSubmissions="1"/>
  </View>
</View>
